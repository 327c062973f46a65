#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/record/command.h"
#include "server/record/host.h"
#include "server/views/runs.h"

namespace heatline::lsp {
namespace {

using recording::Words;

void addRefusal(Json& result) {
  const recording::Host host = recording::Host::current();
  const std::optional<Error> refusal =
      recording::isOnSearchPath("perf") ? recording::refusalOf(host, {}) : recording::missingPerfError(host);
  if (!refusal) return;
  result["refusal"] = std::string(refusal->what()) + ".";
  if (!refusal->remedyCommand().empty()) result["remedyCommand"] = refusal->remedyCommand();
}

/// The watched profile is written over only if it is perf's own.
std::filesystem::path outputFor(Session& session) {
  const auto& watched = session.reloads.profiles();
  const std::filesystem::path output = watched.size() == 1 && watched.front().filename() == "perf.data"
                                           ? watched.front()
                                           : session.workspace.roots().front() / "perf.data";
  if (!session.workspace.selection().profiles.empty()) session.reloads.await(output);
  return output;
}

Words wordsFor(const Session& session, const std::string& program, const std::filesystem::path& output,
               const Words& flags, const std::string& command) {
  Words words{program, "record", "-o", output};
  if (!session.workspace.selection().pathConfig.useCache) words.emplace_back("--no-cache");
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"--", command});
  return words;
}

Json recordingJson(const Session& session, const Words& words) {
  return {{"arguments", words},
          {"commandLine", recording::asTyped(words)},
          {"cwd", session.workspace.roots().front().native()}};
}

/// Returns what `--probe` takes. The command reads the file on disk, which may differ from the editor's text.
std::string probeTarget(const std::string& path, uint32_t line, bool wholeFunction,
                        DocumentStore& documents) {
  const TextPointer today = documents.todayOf(path), saved = TextOnDisk().refreshed(path).text;
  if (!today || !saved) throw Error("{} cannot be read", path);
  const auto& functions = today->outline().functions();
  const auto around = std::ranges::find_if(functions, [&](const Outline::Function& function) {
    return function.head <= line && line <= function.last;
  });
  if (wholeFunction && around == functions.end()) throw Error("the cursor is not in a function");
  const auto onDisk = LineMap(*saved, *today).before(wholeFunction ? around->head : line);
  if (!onDisk) throw Error("this line has changed since the build").withRemedy("build again");
  return fmt::format("{}:{}", path, *onDisk);
}

/// The ways to count runs are offered as choices if the plain one is refused, or slow.
Json countingCommand(Session& session, const std::string& program, const protocol::RecordParams& params) {
  const std::optional<ViewContext> view = session.workspace.view();
  std::string target = params.probe->function;
  std::optional<std::string> warning;
  if (target.empty()) {
    const std::string path = session.activate(params.probe->uri);
    const uint32_t line = params.probe->line.value_or(0) + 1;
    target = probeTarget(path, line, params.wholeFunction, session.workspace.documents);
    if (view) warning = hotProbeWarning(*view, path, line, params.wholeFunction);
  } else if (view) {
    warning = hotProbeWarning(*view, target);
  }
  const bool standsBeside =
      view && !session.reloads.profiles().empty() && !view->snapshot.symbolized().profile.countsRuns();
  const std::filesystem::path output =
      standsBeside ? runsPathOf(session.reloads.profiles().front()) : outputFor(session);

  Words flags{"--probe=" + target};
  for (const std::filesystem::path& binary : session.workspace.selection().pathConfig.search.binaries)
    flags.push_back("--binary=" + binary.native());
  Words words = wordsFor(session, program, output, flags, params.command);
  const bool isRoot = geteuid() == 0;
  if (!isRoot) words.insert(words.begin(), "sudo");
  Json result = recordingJson(session, words);
  const std::string refusal = isRoot ? ""
                                     : "Probes need root. With sudo, only the probes and perf are "
                                       "privileged, and the program runs as you.";
  if (refusal.empty() && !warning) return result;

  result["question"] = refusal + (warning && !isRoot ? " " : "") + warning.value_or("");
  Json& choices = result["choices"] = Json::array();
  if (isRoot || recording::isOnSearchPath("sudo"))
    choices.push_back({{"label", isRoot ? "Probe anyway" : "Probe with sudo"}, {"arguments", words}});
  if (recording::isOnSearchPath("valgrind"))
    choices.push_back({{"label", "Count with callgrind"},
                       {"arguments", wordsFor(session, program, output, {"--callgrind"}, params.command)}});
  return result;
}

Json recordCommand(Session& session, const std::string& program, const protocol::RecordParams& params) {
  if (params.probe) return countingCommand(session, program, params);
  Json result = recordingJson(session, wordsFor(session, program, outputFor(session),
                                                params.waits ? Words{"--waits"} : Words(), params.command));
  addRefusal(result);
  return result;
}

/// Shows the runs beside the profile when they are counted again.
void watchRuns(Session& session) {
  struct State {
    bool isLooking = false;
    std::optional<FileIdentity> seen;
  };
  session.loop.every(std::chrono::milliseconds(400), [&session, state = std::make_shared<State>()] {
    if (!session.workspace.shown.snapshot || session.reloads.profiles().empty() ||
        std::exchange(state->isLooking, true))
      return;
    session.watcher.submit([path = runsPathOf(session.reloads.profiles().front())](
                               const std::stop_token&) { return identityOf(path); },
                           [&session, state](const std::optional<FileIdentity>& identity) {
                             state->isLooking = false;
                             if (std::exchange(state->seen, identity) != identity &&
                                 identity != session.workspace.shown.runsFile)
                               session.reloads.placeAgain();
                           },
                           [state](const std::exception_ptr&) { state->isLooking = false; });
  });
}

}  // namespace

void addRecording(Session& session) {
  watchRuns(session);
  // The path is read now, because an upgrade may replace the file while the server runs.
  session.client.onRequest<protocol::RecordParams>(
      "heatline/recordCommand",
      [&, program = realPath("/proc/self/exe")](const protocol::RecordParams& params) {
        return recordCommand(session, program, params);
      });
}

}  // namespace heatline::lsp
