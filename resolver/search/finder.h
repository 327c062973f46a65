#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resolver/core/problem.h"
#include "resolver/core/search_paths.h"
#include "resolver/search/image_cache.h"
#include "resolver/search/workspace_binaries.h"
#include "resolver/support/job.h"

namespace heatline {

/// What a recording says of a binary.
struct WantedBinary {
  enum class Kind { Program, Vdso, Kernel, Module };
  Kind kind = Kind::Program;
  std::string path;
  BuildId buildId;
  uint64_t inode = 0;
  /// The recorded kernel's.
  std::string release;
  /// When the recording was last written.
  std::optional<FileTime> recorded;
  /// The recorded machine's, or empty.
  std::string architecture;
};

/// The files that make up one binary.
struct FoundBinary {
  /// Null when nothing was found. Only a debug file, where that is all there is.
  ImagePointer runtime;
  /// The best source of DWARF and symbols, which may be the runtime image.
  ImagePointer debug;
  /// The dwz file that `debug` refers to.
  ImagePointer alt;
  /// Why there is no binary, or what is in doubt about this one.
  std::vector<Problem> problems;
  /// Whether it is a distribution's, as opposed to something that the user built.
  bool isSystem = false;
  /// Each file tried, and what came of it.
  std::vector<std::string> log;
};

/// Finds and verifies binaries for one job. Any thread may call it.
class Finder {
public:
  Finder(SearchPaths search, ImageCache& images, Job job);

  const SearchPaths& search() const { return search_; }

  FoundBinary find(const WantedBinary& wanted) const;
  /// For a binary that the user names. Throws Error if it is none.
  FoundBinary open(const std::filesystem::path& path) const;

  const std::vector<std::filesystem::path>& workspaceBinaries() const { return workspace_.all(); }

private:
  SearchPaths search_;
  ImageCache& images_;
  Job job_;
  WorkspaceBinaries workspace_;
};

}  // namespace heatline
