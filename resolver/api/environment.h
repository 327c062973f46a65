#pragma once

#include <functional>
#include <string>
#include <vector>

#include "resolver/core/function_shape.h"
#include "resolver/core/search_paths.h"
#include "resolver/heat/frames.h"
#include "resolver/support/job.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// Source files of one binary, as its compiler named them.
struct SourceQuery {
  std::vector<std::string> paths;
  /// Others of its files, which help to tell whether a tree here is the one that it was built from.
  std::vector<std::string> witnesses;
  /// Whether the binary is a distribution's.
  bool isSystem = false;
  /// Whether the paths are a profile's own words, with no binary behind them.
  bool isRecorded = false;
};

/// One source file as one unit was compiled from it, or as a profile's own lines count in it. Two units may
/// have been compiled from two versions of a header.
struct Compilation {
  std::string recordedPath;
  /// Where its path leads, with the builds that tell its text. Only merged profiles give more than one.
  SourceFile file;
  bool isRecorded = false;
  /// Those with samples or probes, by line. Empty where a checksum makes them needless.
  std::vector<FunctionShape> functions;
};

/// Where the lines of some compilations are on this machine.
struct SourceVerdicts {
  struct Verdict {
    /// An index into `files`.
    size_t file = 0;
    /// Gives Line::placed for a compiled line. Empty if no line can be placed.
    std::function<uint32_t(uint32_t)> place;
  };

  /// One for each path.
  std::vector<SourceFile> files;
  /// One for each compilation.
  std::vector<Verdict> verdicts;
};

/// What the resolver asks of the one who knows the source files, in this order.
struct SourceCallbacks {
  /// Finds the files on this machine: one for each path, without its builds.
  std::function<std::vector<SourceFile>(const SourceQuery&)> locate;
  /// Whether a text with this MD5 is known for the file. Any thread may call it.
  std::function<bool(const SourceFile&, const std::string& md5)> knowsText;
  /// Decides which text each was compiled from. It may run `tasks` and wait for them.
  std::function<SourceVerdicts(std::vector<Compilation>, Tasks& tasks)> judge;
};

struct Environment {
  SearchPaths search;
  SourceCallbacks sources;
  Job job;
  /// Told of each file that is tried for a binary that the user named. May be empty.
  std::function<void(const std::string&)> onFileTried;
};

}  // namespace heatline
