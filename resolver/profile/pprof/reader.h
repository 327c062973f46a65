#pragma once

#include <stop_token>
#include <string_view>

#include "resolver/profile/profile.h"

namespace heatline::pprof {

/// Whether `head` starts like a pprof message, which has no magic number.
bool recognises(std::string_view head);

/// Reads a whole message that is not compressed.
Profile read(std::string_view message, const std::stop_token& stop);

}  // namespace heatline::pprof
