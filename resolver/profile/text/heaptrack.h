#pragma once

#include "resolver/profile/stream.h"

namespace heatline::text {

bool isHeaptrack(std::string_view head);

/// Reads what heaptrack writes after it has named the addresses. Throws Error for its raw form.
Profile readHeaptrack(Stream& stream);

}  // namespace heatline::text
