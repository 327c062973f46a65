#include "server/cli/context.h"

#include <fmt/format.h>

#include "resolver/support/error.h"
#include "resolver/support/words.h"
#include "server/model/line_keys.h"
#include "server/sources/file_kinds.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/summary.h"
#include "server/watch/profile_files.h"

namespace heatline::cli {
namespace {

std::filesystem::path existingPath(const std::string& typed, const char* option) {
  if (std::error_code ignored; !typed.empty() && !std::filesystem::exists(typed, ignored))
    throw Error("{} {}: no such file or folder", option, typed);
  return typed.empty() ? std::filesystem::path() : std::filesystem::absolute(typed).lexically_normal();
}

std::vector<Problem> problemsWith(const ViewContext& view, Severity severity) {
  std::vector<Problem> problems = view.problems();
  std::erase_if(problems, [&](const Problem& problem) { return problem.severity != severity; });
  return problems;
}

PathConfig pathConfigOf(const Options& options) {
  PathConfig pathConfig{{.sysroot = existingPath(options.sysroot, "--sysroot"),
                         .kallsyms = existingPath(options.kallsyms, "--kallsyms"),
                         .workspace = {realPath(".")},
                         .download = options.debuginfod}};
  pathConfig.useCache = !options.noCache;
  pathConfig.asRecorded = options.asRecorded;
  for (const std::string& path : options.binaries)
    pathConfig.search.binaries.push_back(existingPath(path, "--binary"));
  for (const std::string& path : options.debugDirs)
    pathConfig.search.debugDirs.push_back(existingPath(path, "--debug-dir"));
  for (const std::string& pair : options.sourceMap)
    pathConfig.sourceMap[pair.substr(0, pair.find('='))] =
        existingPath(pair.substr(pair.find('=') + 1), "--source-map");
  return pathConfig;
}

}  // namespace

Context::Context(const Options& options)
    : options(options), terminal(options.color), workspace(options.threads) {
  Selection selection{.profiles = {options.operands.begin(), options.operands.end()},
                      .baselines = {options.baselines.begin(), options.baselines.end()},
                      .drift = options.drift,
                      .filter = {options.pid, options.tid, options.command, options.through,
                                 timeRangeOf(options.from, options.to)},
                      .pathConfig = pathConfigOf(options)};
  selection.profiles.insert(selection.profiles.end(), options.profiles.begin(), options.profiles.end());
  if (!options.events.empty()) {
    selection.event = options.events.front();
    selection.moreEvents.assign(options.events.begin() + 1, options.events.end());
  }
  selection.filter.withoutThreads = options.withoutThreads;
  workspace.select(std::move(selection));
  workspace.viewOptions = {.compareShares = options.compareBy == "share",
                           .minPercent = 0,
                           .showStale = options.showStale,
                           .intelSyntax = options.syntax == "intel"};
  if (options.verbosity > 0)
    workspace.onFileTried = [](const std::string& line) { fmt::print(stderr, "{}\n", printable(line)); };
}

ViewContext Context::load(const Extras& extras) {
  Selection selection = workspace.selection();
  if (selection.profiles.empty() && !profileIdentity("perf.data")) {
    const std::filesystem::path other = ProfileFinder().newestIn(roots());
    throw Error("there is no perf.data here")
        .withRemedy("record one with `heatline record ./app`, or name a profile{}",
                    other.empty() ? "" : " such as " + pathLabel(other, roots()));
  }
  if (selection.profiles.empty()) selection.profiles = {"perf.data"};
  Reload request{.selection = selection,
                 .keepTimes = extras.times || selection.filter.time,
                 .showsWaits = extras.waits,
                 .countsRuns = extras.runs};
  workspace.shown = run(workspace.reloadTask(request)).first;
  // Only the loaded profile can tell which of its lines FILE:LINE means.
  for (const std::string& target : options.without) {
    const auto [name, line] = splitLineNumber(target);
    const LineId id = line ? targetAt(*workspace.view(), sourcePath(name), *line).line : noId<LineId>;
    if (line && id == noId<LineId>) throw Error("--without {}: that line has no samples of its own", target);
    request.selection.filter.without.push_back(line ? keyOfLine(workspace.shown.snapshot->frames(), id)
                                                    : name);
  }
  if (!options.without.empty()) workspace.shown = run(workspace.reloadTask(request)).first;
  if (extras.loops) workspace.shown.loops = run(workspace.loopsTask());
  if (options.verbosity > 0)
    fmt::print(stderr, "{}", searchLogOf(workspace.shown.snapshot->symbolized(), options.verbosity > 1));
  return *workspace.view();
}

std::optional<ViewContext> Context::loadIfAny() {
  if (!options.profiles.empty()) return load();
  if (!options.binaries.empty() || !profileIdentity("perf.data")) return std::nullopt;
  try {
    return load();
  } catch (const Error& error) {
    progress.erase();
    fmt::print(stderr, "heatline: going on without a profile: {}\n", printable(error.what()));
    return std::nullopt;
  }
}

std::vector<std::string> Context::sourcePaths(const std::string& typed) const {
  if (identityOf(typed)) return {realPath(typed)};
  const Shown& shown = workspace.shown;
  const StatsByFile& files = shown.comparison ? shown.comparison->files() : shown.snapshot->files;
  // A relative path of the profile may also be the end of another.
  if (typed.find('/') != typed.npos && files.contains(typed)) return {typed};
  std::vector<std::string> matches;
  for (const auto& [path, file] : files)
    if (("/" + path).ends_with("/" + typed)) matches.push_back(path);
  return matches;
}

std::string Context::sourcePath(const std::string& typed) const {
  const std::vector<std::string> matches = sourcePaths(typed);
  if (matches.empty()) throw Error("there is no file {}, here or in the profile", typed);
  if (matches.size() > 1)
    throw Error("{} could be {}", typed, fmt::join(matches, " or ")).withRemedy("name one of them");
  return matches.front();
}

CallTarget Context::callTarget(const ViewContext& view) const {
  const auto [name, line] = splitLineNumber(options.target);
  if (!line && isSourceFileName(name) && !sourcePaths(name).empty())
    throw Error("{} is a file", name).withRemedy("name a function, or a line as FILE:LINE");
  return line ? targetAt(view, sourcePath(name), *line) : targetNamed(view, name);
}

void Context::printHeader(const ViewContext& view) const {
  const Snapshot& snapshot = view.snapshot;
  std::vector<std::string> paths, others;
  for (const std::filesystem::path& path : snapshot.symbolized().paths)
    paths.push_back(pathLabel(path, roots()));
  const auto& events = snapshot.symbolized().profile.events;
  for (const EventId id : events.ids())
    if (id != snapshot.heat.event && snapshot.eventTotals[id] &&
        std::ranges::count(snapshot.moreEvents, id) == 0)
      others.push_back(printable(events[id].name));
  terminal.line({{fmt::to_string(fmt::join(paths, " + ")), Style::Bold},
                 {snapshot.heat.all.weight != snapshot.heat.all.samples && snapshot.event().unit != "bytes"
                      ? " · " + view.weightLabel(snapshot.heat.all)
                      : ""},
                 {" · " + joinedSummary(summaryOf(snapshot, view.comparison))}});
  if (!others.empty())
    terminal.line(
        {{cutEnd(fmt::format("Other events, for --event: {}", fmt::join(others, ", ")), 400), Style::Dim}});
  terminal.problems("", problemsWith(view, Severity::Error));
}

void Context::printClosing(const ViewContext& view) const {
  const std::vector<Problem> notes = problemsWith(view, Severity::Note);
  terminal.problems("Problems", problemsWith(view, Severity::Warning));
  if (options.verbosity > 0) terminal.problems("Notes", notes);
  if (!view.snapshot.heat.all && view.snapshot.filter != SampleFilter()) return;
  terminal.line();
  terminal.line(
      {{coverageOf(view.snapshot) + (notes.empty() || options.verbosity > 0 ? "" : " -v tells more."),
        Style::Dim}});
}

std::pair<std::string, std::optional<uint32_t>> splitLineNumber(const std::string& text) {
  const size_t colon = text.rfind(':');
  const auto line =
      colon != text.npos && colon > 0 ? text::number<uint32_t>(text.substr(colon + 1)) : std::nullopt;
  if (!line) return {text, std::nullopt};
  // A compiler's message has a column after the line.
  const auto withColumn = splitLineNumber(text.substr(0, colon));
  return withColumn.second && !identityOf(text.substr(0, colon)) ? withColumn
                                                                 : std::pair(text.substr(0, colon), line);
}

void printJson(const protocol::Json& json) { fmt::print("{}\n", protocol::serialised(json)); }

void printJsonObject(const std::function<void(protocol::JsonText&)>& write) {
  protocol::JsonText out;
  out.object([&] { write(out); });
  fmt::print("{}\n", out.text());
}

}  // namespace heatline::cli
