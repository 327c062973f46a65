#include "server/watch/builds.h"

#include <unistd.h>

#include <algorithm>

namespace heatline {

FileTime lastBuildTime(std::vector<std::filesystem::path> binaries,
                       std::span<const std::filesystem::path> roots, const std::stop_token& stop) {
  for (std::filesystem::path& path : filesUnder(roots, stop))
    if (path.extension() == ".so" || path.extension() == ".ko" || access(path.c_str(), X_OK) == 0)
      binaries.push_back(std::move(path));
  FileTime last;
  for (const std::filesystem::path& path : binaries)
    last = std::max(last, statusChangeTime(path).value_or(last));
  return last;
}

}  // namespace heatline
