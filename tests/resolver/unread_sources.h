#pragma once

#include <algorithm>

#include "resolver/resolver.h"

namespace heatline::test {

/// For tests of the resolver alone: each file is at its recorded path, none is read, and "own.c" is the
/// user's.
inline SourceCallbacks unreadSources() {
  const auto locate = [](const SourceQuery& query) {
    std::vector<SourceFile> files;
    files.reserve(query.paths.size());
    for (const std::string& path : query.paths) files.push_back({path, true, path == "own.c"});
    return files;
  };
  const auto judge = [](const std::vector<Compilation>& compilations, Tasks&) {
    SourceVerdicts result;
    for (const Compilation& compilation : compilations) {
      const auto same = std::ranges::find(result.files, compilation.file.path, &SourceFile::path);
      result.verdicts.push_back({static_cast<size_t>(same - result.files.begin())});
      if (same == result.files.end()) result.files.push_back(compilation.file);
    }
    return result;
  };
  return {locate, [](const SourceFile&, const std::string&) { return true; }, judge};
}

}  // namespace heatline::test
