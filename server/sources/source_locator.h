#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "resolver/api/environment.h"

namespace heatline {

/// A recorded path's prefix, and the folder here that stands for it.
using SourceMap = std::map<std::string, std::filesystem::path>;

/// Finds the files that a compiler named: through the source map, at their own path, or by the end of their
/// path in the workspace. It remembers the disk as it first saw it, so it serves one job.
class SourceLocator {
public:
  SourceLocator(std::vector<std::filesystem::path> roots, SourceMap sourceMap, std::filesystem::path sysroot,
                std::stop_token stop)
      : roots_(std::move(roots)),
        sourceMap_(std::move(sourceMap)),
        sysroot_(std::move(sysroot)),
        stop_(std::move(stop)) {}

  std::vector<SourceFile> place(const SourceQuery& query);

  /// Describes the file at `path`. `isRecorded` means that only a profile names it, and it is then withheld
  /// if it may be private.
  SourceFile foundAt(const std::string& path, bool isRecorded) const;
  /// Whether the source map or the path itself names a file, so that no other can be meant.
  bool leadsToFile(const std::string& recorded) { return named(recorded).has_value(); }
  /// The workspace's files with the same name. A toolchain's file has none.
  std::vector<std::string> namesakesOf(const std::string& recorded);
  /// These two functions take real paths.
  bool isInWorkspace(const std::string& path) const;
  bool isRelativeToWorkspace(const std::string& recorded, const std::string& path) const;

private:
  /// The claim that the recorded folder `from` is the folder `to` here. Both end in a slash, or are empty.
  struct Move {
    std::string from, to;
    auto operator<=>(const Move&) const = default;
  };
  struct Support {
    size_t found = 0, under = 0;
  };

  bool exists(const std::string& path);
  bool hasFolder(const std::filesystem::path& root, const std::string& name);
  std::optional<std::string> named(const std::string& recorded);
  std::vector<Move> movesFor(const std::string& path, bool searchWorkspace);
  SourceFile bySuffix(const std::string& path, const SourceQuery& query, const std::vector<std::string>& all,
                      std::map<Move, Support>& supports);
  bool mayBePrivate(const std::filesystem::path& real) const;
  std::vector<std::string> workspaceFilesNamed(const std::string& path);

  std::vector<std::filesystem::path> roots_;
  SourceMap sourceMap_;
  std::filesystem::path sysroot_;
  std::stop_token stop_;
  std::unordered_map<std::string, bool> exists_;
  /// The workspace's files by their names.
  std::optional<std::multimap<std::string, std::string>> workspace_;
};

}  // namespace heatline
