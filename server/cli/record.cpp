#include <fmt/core.h>
#include <unistd.h>

#include "resolver/profile/waiting.h"
#include "resolver/support/words.h"
#include "server/cli/context.h"
#include "server/record/command.h"
#include "server/record/counting.h"
#include "server/record/host.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/runs.h"

namespace heatline::cli {
namespace {

void tell(const std::string& line) { fmt::print(stderr, "{}\n", printable(line)); }

recording::Request requestOf(const Options& options) {
  recording::Request request{options.output.empty() ? "perf.data" : options.output,
                             options.perfOptions,
                             options.program,
                             options.verbosity > 0,
                             tell,
                             options.waits};
  if (!options.attachTo.empty())
    request.perfOptions.insert(request.perfOptions.end(), {"-p", options.attachTo});
  return request;
}

/// Loading stores the sampled sources. With the binaries too, the run can be a baseline after any rebuild.
ViewContext loadRecording(Context& context, const std::filesystem::path& output) {
  Selection selection = context.workspace.selection();
  selection.profiles = {output};
  context.workspace.select(selection);
  const SymbolizedProfile& symbolized =
      context.load({.runs = context.options.callgrind || !context.options.probes.empty()})
          .snapshot.symbolized();
  try {
    if (!context.options.noCache) keepBinaries(symbolized);
  } catch (const Error& error) {
    tell(fmt::format("heatline: a rebuild will lose this run as a baseline: {}", error.what()));
  }
  if (!context.options.waits || !waitingEventOf(symbolized.profile)) return *context.workspace.view();
  selection.event = "waiting";
  context.workspace.select(selection);
  return context.load();
}

/// Loads perf.data if it is a profile that runs should stand beside, and not replace.
std::optional<ViewContext> profileForRuns(Context& context) try {
  if (!profileIdentity("perf.data")) return std::nullopt;
  // No thread may show progress here, since signals are yet to be held.
  Selection selection = context.workspace.selection();
  selection.profiles = {"perf.data"};
  const Shown shown =
      context.workspace.reloadTask({.selection = selection, .keepTimes = false, .countsRuns = false})({})
          .first;
  const Profile& profile = shown.snapshot->symbolized().profile;
  if (profile.countsRuns()) return std::nullopt;
  context.workspace.shown = shown;
  return context.workspace.view();
} catch (const Error&) {
  return std::nullopt;
}

void warnIfHot(Context& context, const ViewContext& view, const std::string& target) try {
  const auto [name, line] = splitLineNumber(target);
  if (const auto warning =
          line ? hotProbeWarning(view, context.sourcePath(name), *line) : hotProbeWarning(view, name))
    tell(fmt::format("heatline: {}: {}", target, *warning));
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): code without samples is not hot
}

std::vector<PlannedEvent> eventsFor(Context& context, const std::string& target) {
  ProbeQuery query = probeQueryFor(target);
  if (query.function.empty() && !query.line)
    throw Error("{} is a file", target).withRemedy("name a function, or a line as FILE:LINE");
  query.withVariables = false;
  query.headIsFunction = true;
  // The code may be in the program and in the workspace's libraries, or in a program that the command starts.
  Selection selection = context.workspace.selection();
  std::vector<std::filesystem::path>& binaries = selection.pathConfig.search.binaries;
  const auto search = [&] {
    context.workspace.select(selection);
    return context.workspace.probePlanTask(query)({});
  };
  const std::filesystem::path program = context.options.program.empty()
                                            ? "/proc/" + context.options.attachTo + "/exe"
                                            : recording::firstWordOf(context.options.program);
  if (!binaries.empty() || !identityOf(program)) return search();
  std::vector<PlannedEvent> events;
  const auto tryTo = [&](const std::function<bool(const PlannedEvent&)>& isWanted) {
    try {
      std::ranges::copy_if(search(), std::back_inserter(events), isWanted);
    } catch (const Error&) {
      if (binaries.empty() && events.empty()) throw;
    }
  };
  binaries = {realPath(program)};
  tryTo([](const PlannedEvent&) { return true; });
  binaries.clear();
  const auto isLibrary = [](const std::filesystem::path& path) {
    return text::contains(path.filename().native(), ".so");
  };
  if (events.empty() || std::ranges::any_of(filesUnder(context.roots(), {}), isLibrary))
    tryTo([&, any = events.empty()](const PlannedEvent& event) { return any || isLibrary(event.binary); });
  context.workspace.select(selection);
  return events;
}

void printRuns(const Context& context, const ViewContext& view) {
  for (const SourceFile& file :
       view.runs != nullptr ? view.runs->counts.files : std::span<const SourceFile>()) {
    std::vector<std::vector<Cell>> rows;
    for (const auto& [number, line] : runsIn(view, file.path)) {
      rows.push_back({{std::to_string(number), Style::Dim},
                      {cutEnd(codeLabel(file.compiled->text->line(line->placed)), 60)},
                      {runsLabel(view, {.runs = line->runs, .whyNot = line->whyNot}, nullptr), Style::Bold}});
      for (const VariableValues& variable : line->values)
        rows.push_back({{}, {}, {"  " + printable(variable.fetch.name) + ": " + valuesDetail(variable)}});
    }
    if (rows.empty()) continue;
    context.terminal.heading(pathLabel(file.path, context.roots()));
    context.terminal.table({{}, {"", Column::Fit::Left}, {"", Column::Fit::Whole}}, rows);
  }
  std::vector<Problem> problems = view.problems();
  std::erase_if(problems, [](const Problem& problem) {
    return problem.severity == Severity::Note || problem.reason == Reason::FewSamples;
  });
  context.terminal.problems("Problems", problems);
}

int countRuns(Context& context) {
  const Options& options = context.options;
  recording::Request request = requestOf(options);
  if (const std::optional<ViewContext> profile = profileForRuns(context)) {
    if (options.output.empty()) request.output = runsPathOf(request.output);
    for (const std::string& target : options.probes) warnIfHot(context, *profile, target);
  }
  context.workspace.shown = {};
  std::vector<PlannedEvent> events;
  for (const std::string& target : options.probes)
    for (PlannedEvent& event : eventsFor(context, target))
      if (std::ranges::count(events, event.name, &PlannedEvent::name) == 0)
        events.push_back(std::move(event));
  if (!options.callgrind && events.empty())
    throw Error("the kernel can put no probe on the instructions there").withRemedy("count with --callgrind");
  options.callgrind ? recording::recordWithCallgrind(request)
                    : recording::recordProbes(request, events, context.sudoUser);

  const ViewContext view = loadRecording(context, request.output);
  if (options.callgrind) {
    context.printHeader(view);
    printHottestLines(context, view);
  } else {
    printRuns(context, view);
  }
  context.terminal.line();
  if (view.runs != nullptr && std::ranges::any_of(view.runs->counts.lines, [&](const LineRuns& line) {
        return line.whyNot != Uncountable::None && line.whyNot <= Uncountable::NoMarks &&
               view.runs->counts.files[line.file].own;
      }))
    context.terminal.line(
        {{"Some lines of optimised code have no number. In a build with -O0, they all have one.",
          Style::Dim}});
  context.terminal.line({{fmt::format("The runs are in {}. The editors and `heatline annotate` show them.",
                                      printable(request.output.native())),
                          Style::Dim}});
  return 0;
}

}  // namespace

int record(Context& context) {
  const Options& options = context.options;
  if (!options.probes.empty() && !context.sudoUser && geteuid() != 0) throw recording::probesNeedRootError();
  if (options.callgrind && context.sudoUser) context.sudoUser->dismiss();
  if (!options.probes.empty() || options.callgrind) return countRuns(context);

  const recording::Request request = requestOf(options);
  recording::record(request);
  const ViewContext view = loadRecording(context, request.output);
  context.terminal.line();
  context.printHeader(view);
  // Tables of library code would push the reason why the program has no lines off the screen.
  if (view.snapshot.heat.own ||
      std::ranges::count(view.snapshot.problems, Severity::Error, &Problem::severity) == 0)
    printHottestLines(context, view);
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
