#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "resolver/profile/profile.h"

/// The comments by which an export tells what its format has no field for. One is the text that its lines
/// count in, such as "# heatline source=/src/app.c md5=9e10…", since the file's own time would make an old
/// profile look new. The others say how far a comparison can trust it.
namespace heatline::text {

std::vector<std::string> exportNotes(const Profile& profile);
/// Returns whether `comment` is such a note. The profile must have its events already.
bool readExportNote(std::string_view comment, Profile& profile);

}  // namespace heatline::text
