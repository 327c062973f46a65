#pragma once

#include <span>
#include <string>
#include <vector>

#include "resolver/heat/calls.h"
#include "server/views/lists.h"

namespace heatline {

/// The line, or the functions, whose callers or callees are wanted.
struct CallTarget {
  std::string title;
  /// The line is none if the target is a set of functions.
  LineId line = noId<LineId>;
  /// The target's functions, in order. For a line, this is the function that it is written in.
  std::vector<FunctionId> functions;
};

/// Today's `line` of `path` if it has samples and no definition starts on it, and otherwise the function
/// around it. Both throw Error if there are no samples.
CallTarget targetAt(const ViewContext& view, const std::string& path, uint32_t line);
/// `name` is a key or a NamePattern.
CallTarget targetNamed(const ViewContext& view, const std::string& name);

/// See callsOf. A caller is located at its most expensive calling line, and a callee at its hottest line.
std::vector<Item> callItems(const ViewContext& view, const CallTarget& target, const CallQuery& query,
                            size_t limit);

/// See hottestPathOf.
std::vector<Item> hottestPath(const ViewContext& view, const CallTarget& target);

/// Returns the next function on the hottest path whose source can be opened.
std::optional<Item> hottestCallee(const ViewContext& view, const std::string& path, uint32_t line);

}  // namespace heatline
