#pragma once

#include <stop_token>
#include <string_view>

#include "resolver/profile/profile.h"

/// The CPU profiles of gperftools' libprofiler: counted stacks in machine words, then the process's maps.
namespace heatline::gperftools {

bool recognises(std::string_view head);

/// `bytes` must be a whole file that recognises() accepts.
Profile read(std::string_view bytes, const std::stop_token& stop);

}  // namespace heatline::gperftools
