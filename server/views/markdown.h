#pragma once

#include "server/views/view_context.h"

namespace heatline {

/// A short report for a pull request: the changes or, without a baseline, the hottest lines. A `limit` of 0
/// gives all rows.
std::string markdownReport(const ViewContext& view, size_t limit);

}  // namespace heatline
