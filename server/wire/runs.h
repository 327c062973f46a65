#pragma once

#include "protocol/json_text.h"
#include "server/views/runs.h"

namespace heatline::wire {

/// Adds a line's `runs` and `values` to the object that is being written.
void writeRuns(protocol::JsonText& out, const LineRuns& line, bool isIncomplete);

}  // namespace heatline::wire
