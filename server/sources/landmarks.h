#pragma once

#include "resolver/profile/profile.h"
#include "server/sources/source_text.h"

namespace heatline {

/// The name of a function that starts on another line of `text` than the build says; empty if there is none.
/// Times cannot tell that a file was saved during its build, or that a binary is a later copy, and gcc
/// records no checksum.
std::string_view movedLandmark(const Build& build, const SourceText& text);

}  // namespace heatline
