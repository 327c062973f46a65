#pragma once

#include <span>
#include <string>

#include "resolver/heat/walk.h"

namespace heatline {

/// A function that calls, or is called by, some frames.
struct Call {
  FunctionId function;
  /// A sample counts once, however often recursion repeats the call.
  Count count;
  /// Whether most of these calls were inlined.
  bool inlined;
  /// Its lines on those stacks, the most expensive first. A caller's are the calling lines.
  std::vector<LineId> lines;
};

/// The callers or callees of the `wanted` frames, the most expensive first. `path` goes further before
/// looking: through the functions with these keys, in turn.
std::vector<Call> callsOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted,
                          Direction direction, std::span<const std::string> path = {});

}  // namespace heatline
