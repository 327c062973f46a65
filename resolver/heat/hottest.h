#pragma once

#include <vector>

#include "resolver/heat/walk.h"

namespace heatline {

/// One step down from some frames. An interrupt or a signal is never one, since the frames did not call it.
struct HotCall {
  FunctionId function;
  Count count;
  /// Its lines, the most expensive first. In a recursion a sample counts for the innermost call's line, so
  /// that the line that recurses does not hide where the time goes.
  std::vector<LineId> lines;
  bool inlined = false;
  /// Whether most of these calls enter a function that is running already.
  bool recursive = false;
};

/// The callees of the `wanted` frames, the most expensive first.
std::vector<HotCall> hottestCallsOf(const SymbolizedProfile& symbolized, const Heat& heat,
                                    const FrameChoice& wanted);

/// The most expensive callee of the `wanted` frames, then that one's, and so on. A recursion of any depth is
/// one step, after which the path goes on with the most expensive call that leaves it.
std::vector<HotCall> hottestPathOf(const SymbolizedProfile& symbolized, const Heat& heat,
                                   const FrameChoice& wanted);

}  // namespace heatline
