#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "server/record/arguments.h"

namespace heatline::recording {

struct Request {
  std::filesystem::path output;
  Words perfOptions;
  /// A single word is a shell line. It may be empty if the options say what to record.
  Words command;
  /// Whether to tell perf's command line, and all that perf prints.
  bool isVerbose = false;
  /// It gets each line for the user, which is not yet printable.
  std::function<void(const std::string&)> tell;
  bool withWaits = false;
};

/// Runs the system's perf until the command ends or the user stops it. The recording replaces the output only
/// if there is a run to show. Otherwise this throws Error.
void record(const Request& request);

}  // namespace heatline::recording
