#pragma once

#include <filesystem>
#include <vector>

namespace heatline {

/// Where binaries and their debug files are looked for, beside the usual places.
struct SearchPaths {
  /// Binaries to use in place of those that the profile names.
  std::vector<std::filesystem::path> binaries;
  std::filesystem::path sysroot;
  std::vector<std::filesystem::path> debugDirs;
  std::filesystem::path kallsyms;
  std::vector<std::filesystem::path> workspace;
  /// Whether debuginfod servers may be asked.
  bool download = false;
  /// Where the cache keeps the binaries' indexes. It is empty if there are to be none.
  std::filesystem::path indexFolder;

  bool operator==(const SearchPaths&) const = default;
};

}  // namespace heatline
