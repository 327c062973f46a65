#pragma once

#include <span>
#include <string>

#include "resolver/heat/walk.h"

namespace heatline {

/// A function that calls, or is called by, some frames.
struct Call {
  struct OnLine {
    LineId line;
    Count count;
  };

  FunctionId function;
  /// A sample counts once, however often recursion repeats the call.
  Count count;
  /// The part of `count` in which this function's frame was restored from call sites.
  Count restored;
  /// Whether most of these calls were inlined.
  bool inlined = false;
  /// The library function that this caller calls, if most of its samples came through folded frames.
  FunctionId via = noId<FunctionId>;
  /// Its lines on those stacks, the most expensive first. A caller's are the calling lines.
  std::vector<OnLine> lines;
};

struct CallQuery {
  Direction direction;
  /// Goes further before looking: through the functions with these keys, in turn.
  std::span<const std::string> path;
  /// Folds the library frames between callers in the workspace. It has no effect on callees, or on library
  /// code that the workspace's code never leads to.
  bool ownCode = false;
};

/// The callers or callees of the `wanted` frames, the most expensive first.
std::vector<Call> callsOf(const SymbolizedProfile& symbolized, const Heat& heat, const FrameChoice& wanted,
                          const CallQuery& query);

}  // namespace heatline
