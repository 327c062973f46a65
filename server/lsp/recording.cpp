#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/record/host.h"
#include "server/text/plain_text.h"

namespace heatline::lsp {
namespace {

void addRefusal(Json& result) {
  const recording::Host host = recording::Host::current();
  const std::optional<Error> refusal =
      recording::isPerfOnSearchPath() ? recording::refusalOf(host, {}) : recording::missingPerfError(host);
  if (!refusal) return;
  result["refusal"] = std::string(refusal->what()) + ".";
  if (!refusal->remedyCommand().empty()) result["remedyCommand"] = refusal->remedyCommand();
}

Json recordCommand(Session& session, const std::string& program, const protocol::RecordParams& params) {
  // The watched profile is written over only if it is perf's own.
  const auto& watched = session.reloads.profiles();
  const std::filesystem::path root = session.workspace.roots().front();
  const std::filesystem::path output =
      watched.size() == 1 && watched.front().filename() == "perf.data" ? watched.front() : root / "perf.data";
  if (!session.workspace.selection().profiles.empty()) session.reloads.await(output);

  std::vector<std::string> arguments{program, "record", "-o", output};
  if (!session.workspace.selection().pathConfig.useCache) arguments.emplace_back("--no-cache");
  if (params.waits) arguments.emplace_back("--waits");
  arguments.insert(arguments.end(), {"--", params.command});
  std::vector<std::string> quoted(arguments.size());
  std::ranges::transform(arguments, quoted.begin(), shellQuoted);
  Json result{{"arguments", arguments},
              {"commandLine", fmt::to_string(fmt::join(quoted, " "))},
              {"cwd", root.native()}};
  addRefusal(result);
  return result;
}

}  // namespace

void addRecording(Session& session) {
  // The path is read now, because an upgrade may replace the file while the server runs.
  session.client.onRequest<protocol::RecordParams>(
      "heatline/recordCommand",
      [&, program = realPath("/proc/self/exe")](const protocol::RecordParams& params) {
        return recordCommand(session, program, params);
      });
}

}  // namespace heatline::lsp
