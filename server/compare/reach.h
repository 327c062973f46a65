#pragma once

#include <vector>

#include "resolver/heat/heat.h"

namespace heatline {

/// By index: the lines and functions whose cost an edit can have changed directly.
struct EditReach {
  std::vector<bool> lines, functions;
};

/// An edit reaches all the code that it is compiled into, and all that is on a stack with that code.
/// `edited` is by a function's index.
EditReach reachOf(const SymbolizedProfile& symbolized, const Heat& heat, const std::vector<bool>& edited);

/// By index: the lines on the stacks of the samples that are on one of `lines`.
std::vector<bool> linesAbove(const SymbolizedProfile& symbolized, const Heat& heat,
                             const std::vector<bool>& lines);

}  // namespace heatline
