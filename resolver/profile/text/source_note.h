#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "resolver/profile/profile.h"

/// The comments by which an export tells the text that its lines count in, such as
/// "# heatline source=/src/app.c md5=9e10…". The file's own time would make an old profile look new.
namespace heatline::text {

std::vector<std::string> sourceNotes(const SourceStamps& sources);
/// Whether `comment` is such a note.
bool readSourceNote(std::string_view comment, SourceStamps& sources);

}  // namespace heatline::text
