#pragma once

#include <string>
#include <string_view>

#include "resolver/profile/profile.h"

namespace heatline::text {

/// Marks a frame as inlined into the one before it.
constexpr std::string_view inlinedMark = "_[i]";

/// Parses the function, file and line of one folded frame. Text in an unknown form becomes the function name.
RecordedFrame parseFoldedFrame(std::string_view text);

/// heatline's own exports write "%3B" for a character that would be taken for syntax: ';', controls, outer
/// blanks and any of `others`.
std::string escape(std::string_view text, std::string_view others = {});
std::string unescape(std::string_view text);

}  // namespace heatline::text
