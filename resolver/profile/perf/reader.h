#pragma once

#include <filesystem>
#include <string_view>

#include "resolver/profile/read.h"

namespace heatline::perf {

/// Whether a file that starts with `head` is a perf.data, of either version and byte order.
bool recognises(std::string_view head);

/// Reads the file or the pipe format.
Profile read(Input& input, const ReadOptions& options);

/// Reads the folder that `perf record --threads` writes.
Profile readFolder(const std::filesystem::path& folder, const ReadOptions& options);

/// Whether `path` is a perf.data file or folder whose header perf has not completed: it is still being
/// written, or perf was killed. Never throws.
bool isUnfinished(const std::filesystem::path& path);

}  // namespace heatline::perf
