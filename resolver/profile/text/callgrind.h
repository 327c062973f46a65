#pragma once

#include "resolver/profile/stream.h"

namespace heatline::text {

/// Whether the text starts like a profile of Valgrind's callgrind or cachegrind.
bool isCallgrind(std::string_view head);

/// Adds up all parts of the file. It has calls with their costs, and no stacks.
Profile readCallgrind(Stream& stream);

}  // namespace heatline::text
