#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "resolver/core/problem.h"
#include "resolver/core/search_paths.h"
#include "resolver/elf/layout.h"
#include "resolver/search/image_cache.h"
#include "resolver/search/workspace_binaries.h"
#include "resolver/support/job.h"

namespace heatline {

/// What a profile records about a binary.
struct WantedBinary {
  enum class Kind { Program, Vdso, Kernel, Module };
  Kind kind = Kind::Program;
  std::string path;
  BuildId buildId;
  uint64_t inode = 0;
  /// The release of the recorded kernel.
  std::string release;
  /// When the profile was last written.
  std::optional<FileTime> recorded;
  /// The recorded machine's architecture. It may be empty.
  std::string architecture;
  /// Whether the file at `path` is known to be another.
  bool isDisplaced = false;
  /// How a process mapped it, if the profile is exact about that.
  std::optional<CodeMapping> mapping;
};

/// The files that make up one binary.
struct FoundBinary {
  /// The image that ran, or its debug file if only that was found. It is null if nothing was found.
  ImagePointer runtime;
  /// The best source of DWARF and symbols, which may be the runtime image.
  ImagePointer debug;
  /// The dwz file that `debug` refers to.
  ImagePointer alt;
  /// See SearchPaths.
  std::filesystem::path indexFolder;
  /// Why there is no binary, or what is in doubt about this one.
  std::vector<Problem> problems;
  /// Whether the binary comes from a distribution's package rather than from the user's own build.
  bool isSystem = false;
  /// Why each of SearchPaths::binaries was refused, where it has the wanted name or build id.
  std::map<std::filesystem::path, std::string> refusals;
  /// One line for each file that was tried, with the outcome.
  std::vector<std::string> log;
};

/// How many of the workspace's binaries are searched where nothing says which one is meant.
constexpr size_t workspaceBinaryLimit = 16;

/// Finds and verifies binaries for one job. The class is thread-safe.
class Finder {
public:
  Finder(SearchPaths search, ImageCache& images, Job job);

  const SearchPaths& search() const { return search_; }

  FoundBinary find(const WantedBinary& wanted) const;
  /// Opens a binary that the user named. Throws Error if the file is not a usable ELF file.
  FoundBinary open(const std::filesystem::path& path) const;

  /// Returns the binaries that a user may have built in the workspace, the newest first.
  std::vector<std::filesystem::path> workspaceBinaries() const;

private:
  SearchPaths search_;
  ImageCache& images_;
  Job job_;
  WorkspaceBinaries workspace_;
};

}  // namespace heatline
