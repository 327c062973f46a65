#pragma once

#include "protocol/json.h"
#include "protocol/json_text.h"
#include "server/cli/options.h"
#include "server/cli/terminal.h"
#include "server/record/account.h"
#include "server/views/call_target.h"
#include "server/workspace/workspace.h"

namespace heatline::cli {

/// What only some subcommands need of a load.
struct Extras {
  bool times = false, loops = false, runs = false, waits = false;
};

/// What a subcommand works with. The current folder is the workspace.
class Context {
public:
  /// Throws Error for a path that names nothing.
  explicit Context(const Options& options);

  const Options& options;
  /// It is set before anything is read, so that a recording of probes reads nothing as root.
  const std::optional<recording::SudoUser> sudoUser =
      options.probes.empty() && !options.callgrind ? std::nullopt : recording::SudoUser::become();
  const Terminal terminal;
  Workspace workspace;
  ProgressLine progress;

  const std::vector<std::filesystem::path>& roots() const { return workspace.roots(); }
  /// Runs a task of the workspace, with a line of progress.
  template <class Result>
  Result run(const Workspace::Task<Result>& task) {
    Result result = task({{}, [this](const Progress& now) { progress.update(now.text(), now.done); }});
    progress.erase();
    return result;
  }

  /// Loads the profiles that were named, or ./perf.data.
  ViewContext load(const Extras& extras = Extras());
  /// Loads a profile for a subcommand that can do without one. It takes the named profile or, if no binary
  /// was named either, ./perf.data if that exists.
  std::optional<ViewContext> loadIfAny();

  /// Returns the file at a path on disk, or else the paths in the profile that end in `typed`.
  std::vector<std::string> sourcePaths(const std::string& typed) const;
  /// Throws Error unless sourcePaths() has exactly one.
  std::string sourcePath(const std::string& typed) const;
  /// The FUNCTION or FILE:LINE of the command line.
  CallTarget callTarget(const ViewContext& view) const;

  /// A text output starts with its summary and errors, and ends with its warnings and coverage.
  void printHeader(const ViewContext& view) const;
  void printClosing(const ViewContext& view) const;
};

/// Splits "app.cpp:12" into its file and line. Any other text is returned without a line.
std::pair<std::string, std::optional<uint32_t>> splitLineNumber(const std::string& text);

/// Turns the FUNCTION, FILE or FILE:LINE that the user typed into a query.
ProbeQuery probeQueryFor(const std::string& target);

void printJson(const protocol::Json& json);
/// Prints one JSON object, whose members `write` adds.
void printJsonObject(const std::function<void(protocol::JsonText&)>& write);

/// Prints the ranking of the user's lines or, if they have no samples, that of all lines.
void printHottestLines(const Context& context, const ViewContext& view);

/// Each subcommand returns the exit status, and has a file of its own.
int record(Context& context);
int report(Context& context);
int annotate(Context& context);
int assembly(Context& context);
int timeline(Context& context);
int remarks(Context& context);
int resolve(Context& context);
int probes(Context& context);
int callers(Context& context);
int exportProfile(Context& context);
int cache(Context& context);

}  // namespace heatline::cli
