#pragma once

#include <string_view>

#include "resolver/profile/profile.h"

namespace heatline::fuzz {

/// Reads the bytes as heatline would, and aborts unless that gives an Error or a sound profile. False if
/// they are a profile of another format.
bool readAndCheck(std::string_view bytes, Format format);

}  // namespace heatline::fuzz
