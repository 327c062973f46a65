#pragma once

#include "server/views/lists.h"

namespace heatline {

struct Changes {
  /// The changes by line. Cost on lines that are gone, or cannot be paired, is listed by function.
  std::vector<Item> gains, losses;
  std::vector<Item> functionGains, functionLosses;
  /// The baseline's cost that has no line today, by function.
  std::vector<Item> unmatched;
};

/// Empty without a baseline. A `limit` of 0 gives all.
Changes changes(const ViewContext& view, size_t limit);

}  // namespace heatline
