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
  /// Other source files of the binary, which help to tell whether a local tree is the one it was built from.
  std::vector<std::string> witnesses;
  /// Whether the binary comes from a distribution's package.
  bool isSystem = false;
  /// Whether the paths come from the profile itself rather than from a binary.
  bool isRecorded = false;
};

/// One source file in the version that one unit was compiled from, or that a profile's own line numbers refer
/// to. Two units may have been compiled from two versions of a header.
struct Compilation {
  std::string recordedPath;
  /// The local file, with the SourceStamps that identify its text. Only merged profiles give several.
  SourceFile file;
  bool isRecorded = false;
  /// The functions with samples or probes, sorted by line. It is empty if a checksum identifies the text.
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

  /// One entry for each distinct path.
  std::vector<SourceFile> files;
  /// One entry for each compilation.
  std::vector<Verdict> verdicts;
};

/// The callbacks through which the resolver learns about source files. It calls them in this order.
struct SourceCallbacks {
  /// Finds the files on this machine. It returns one for each path, without SourceStamps.
  std::function<std::vector<SourceFile>(const SourceQuery&)> locate;
  /// Whether a text with this MD5 is known for the file. Any thread may call it.
  std::function<bool(const SourceFile&, const std::string& md5)> knowsText;
  /// Decides which text each compilation was made from. It may run `tasks` and wait for them.
  std::function<SourceVerdicts(std::vector<Compilation>, Tasks& tasks)> judge;
};

struct Environment {
  SearchPaths search;
  SourceCallbacks sources;
  Job job;
  /// Whether to leave stacks as the recording has them, with no frame restored from call sites.
  bool asRecorded = false;
  /// This optional callback gets a log line for each file that is tried for a binary that the user named.
  std::function<void(const std::string&)> onFileTried;
};

}  // namespace heatline
