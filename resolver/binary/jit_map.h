#pragma once

#include <filesystem>
#include <optional>

#include "resolver/profile/profile.h"
#include "resolver/search/finder.h"

namespace heatline {

/// Returns the perf map of a Jit object's process, or an empty path. It logs the files tried in `found`, and
/// adds a problem if the only map is too old. `recorded` is when the profile was last written.
std::filesystem::path findJitMap(const Machine& machine, const Object& object,
                                 std::optional<FileTime> recorded, const SearchPaths& search,
                                 FoundBinary& found);

}  // namespace heatline
