#pragma once

#include <span>
#include <string>
#include <vector>

#include "resolver/heat/calls.h"
#include "server/views/lists.h"

namespace heatline {

/// What callers and callees are asked of: a line, or some functions.
struct CallTarget {
  std::string title;
  /// If it is a line.
  LineId line = noId<LineId>;
  /// Otherwise these, in order. For a line, the function that it is written in.
  std::vector<FunctionId> functions;
};

/// Today's `line` of `path` if it has samples and no definition starts on it, and otherwise the function
/// around it. Both throw Error if there are no samples.
CallTarget targetAt(const ViewContext& view, const std::string& path, uint32_t line);
/// `name` is a key or a NamePattern.
CallTarget targetNamed(const ViewContext& view, const std::string& name);

/// See callsOf. A caller's spot is its most expensive calling line, and a callee's its most expensive line.
std::vector<Item> callItems(const ViewContext& view, const CallTarget& target, Direction direction,
                            std::span<const std::string> path, size_t limit);

/// The subject's most expensive callee, then that one's, and so on. No function comes twice.
std::vector<Item> hottestPath(const ViewContext& view, const CallTarget& target);

/// The next step down the hottest path that can be opened.
std::optional<Item> hottestCallee(const ViewContext& view, const std::string& path, uint32_t line);

}  // namespace heatline
