#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "resolver/support/error.h"
#include "server/lsp/features.h"
#include "server/probes/placed_probes.h"
#include "server/probes/probe_commands.h"
#include "server/text/plain_text.h"
#include "server/watch/builds.h"
#include "server/wire/wire.h"

namespace heatline::lsp {
namespace {

using Probes = std::vector<BinaryProbes>;

void findProbes(Session& session, const ProbeQuery& query, const std::stop_token& cancel,
                std::function<void(Probes)> done, const ReloadQueue::Done& failed) {
  session.runJob("Finding probes", cancel, session.workspace.probeTask(query), std::move(done), failed);
}

ProbeQuery queryAt(Session& session, const std::string& uri, std::optional<uint32_t> line,
                   bool wholeFunction) {
  ProbeQuery query{.file = session.activate(uri), .wholeFunction = wholeFunction};
  if (query.file.empty()) throw Error("{} is not a file on this machine", uri);
  const Document* open = session.workspace.documents.activeAt(query.file);
  if (line) query.line = compiledLineOf(open != nullptr ? open->text : nullptr, *line + 1, wholeFunction);
  return query;
}

/// With `marked`, the JSON names that document and leaves out variables and commands. It then needs no
/// session.
JsonText probesJson(const std::vector<PlacedProbes>& lines, const Session* session,
                    const Document* marked = nullptr) {
  JsonText out;
  out.object([&] {
    if (marked != nullptr) {
      out["uri"].string(marked->uri);
      out["version"].number(marked->version);
    }
    out["lines"].objects(lines, [&](const PlacedProbes& line) {
      out["uri"].string(marked != nullptr ? marked->uri : session->uriOf(line.path));
      out["line"].number(line.line - 1);
      out["label"].string(line.label());
      wire::writeProbes(out, line.builds, marked == nullptr);
    });
  });
  return out;
}

/// Says why lines that were found cannot be shown.
[[noreturn]] void refuseUnplaced(const Probes& probes) {
  const SourceFile& file = probes.front().files[probes.front().lines.front().file];
  if (!file.compiled)
    throw Error("its source file {} is not on this machine", file.path)
        .withRemedy("name its folder with the sourceMap setting");
  const std::string& reason = file.compiled->staleReason;
  throw Error("{} Build again.",
              reason.empty() ? "All of these lines have changed since the build." : reason);
}

Json codeActionsFor(const std::vector<PlacedProbes>& lines, const std::string& uri, uint32_t line,
                    const protocol::ClientCapabilities& client) {
  const char* const verb = client.draws ? "Copy" : "Show";
  Json actions = Json::array();
  const auto add = [&](const std::string& title, const char* name, const Json& argument) {
    const Json command{{"title", title}, {"command", name}, {"arguments", Json::array({argument})}};
    actions.push_back(client.codeActionLiterals ? Json{{"title", title}, {"command", command}} : command);
  };
  for (const PlacedProbes& placed : lines) {
    // Only a plugin has a terminal to run the program in.
    const bool isHead = placed.builds.front().second->definitionLine == placed.builds.front().second->line;
    for (const bool wholeFunction : {false, true})
      if (client.draws && (wholeFunction || !isHead))
        add(wholeFunction ? "Count runs of each line in this function" : "Count runs and values of this line",
            "heatline.countRuns",
            {{"textDocument", {{"uri", uri}}},
             {"position", {{"line", line}, {"character", 0}}},
             {"wholeFunction", wholeFunction}});
    for (const auto& [binary, probe] : placed.builds)
      for (const ProbeCommand& command : probeCommands(*binary, *probe)) {
        const std::string where = placed.builds.size() > 1 ? " in " + printable(binary->path) : "";
        add(fmt::format("{} {} for this line{}", verb, command.label, where), "heatline.copy", command.text);
      }
  }
  return actions;
}

/// Keeps the open documents' probe marks in step with their text and their binaries, while probes are on.
class ProbeMarks : public std::enable_shared_from_this<ProbeMarks> {
public:
  explicit ProbeMarks(Session& session) : session_(session) {}

  void update(const Document& document) {
    if (!session_.workspace.viewOptions.probes) {
      if (files_.erase(document.uri) > 0)
        session_.client.notify("heatline/publishProbes", probesJson({}, nullptr, &document));
      return;
    }
    const auto [entry, isNew] = files_.try_emplace(document.uri);
    if (isNew || entry->second.revision != session_.revision) return search(document);
    if (entry->second.probes) publish(document);
  }

  /// Searches again after a rebuild, which moves the sites or may create the first binary that has any.
  void checkBinaries() {
    std::erase_if(files_, [&](const auto& entry) { return session_.document(entry.first) == nullptr; });
    if (files_.empty() || isChecking_) return;
    const SearchPaths& search = session_.workspace.selection().pathConfig.search;
    std::vector<std::filesystem::path> binaries = search.binaries, roots;
    for (const auto& [uri, file] : files_) {
      if (!file.probes) continue;
      for (const BinaryProbes& binary : *file.probes) binaries.emplace_back(binary.path);
      if (file.probes->empty() && Clock::now() >= nextWalk_) roots = search.workspace;
    }
    isChecking_ = true;
    session_.watcher.submit(
        [binaries, roots](const std::stop_token& stop) { return lastBuildTime(binaries, roots, stop); },
        [this, walks = !roots.empty(), start = Clock::now()](FileTime built) {
          isChecking_ = false;
          // However large the workspace, walking it takes a twentieth of the time at most.
          if (walks) nextWalk_ = start + 20 * (Clock::now() - start);
          onBuildTime(built);
        },
        [this](const std::exception_ptr&) { isChecking_ = false; });
  }

  const Probes* known(const std::string& uri) const {
    const auto file = files_.find(uri);
    return file != files_.end() ? file->second.probes.get() : nullptr;
  }

private:
  using Clock = std::chrono::steady_clock;
  struct File {
    int revision = 0;
    /// When the search started. A binary that was built later requires a new search.
    FileTime searched;
    /// This is null while the search runs.
    std::shared_ptr<const Probes> probes;
    /// Whether marks are being placed, and whether they are to be placed again after that.
    bool isPlacing = false, isBehind = false;
    /// Cancels the search, which would otherwise hold up the worker when its result is no longer wanted.
    std::stop_source stop;

    ~File() { stop.request_stop(); }
  };

  void onBuildTime(FileTime built) {
    // The linker may still be writing.
    if (std::chrono::system_clock::now() - built < std::chrono::milliseconds(500)) return;
    for (const auto& [name, document] : session_.workspace.documents.byName())
      if (known(document.uri) != nullptr && built > files_.at(document.uri).searched) search(document);
  }

  void search(const Document& document) {
    files_.erase(document.uri);
    File& file = files_[document.uri];
    file.revision = session_.revision;
    // File timestamps lag the system clock by up to one tick.
    file.searched = std::chrono::system_clock::now() - std::chrono::milliseconds(10);
    const auto found = [self = shared_from_this(), uri = document.uri,
                        stop = file.stop.get_token()](Probes probes) {
      if (!stop.stop_requested()) self->onFound(uri, std::move(probes));
    };
    // A file that no binary has code from simply gets no marks.
    findProbes(session_, {.file = document.path, .withVariables = false}, file.stop.get_token(), found,
               [found](const std::exception_ptr&) { found({}); });
  }

  void onFound(const std::string& uri, Probes probes) {
    const Document* document = session_.document(uri);
    const auto file = files_.find(uri);
    if (document == nullptr || file == files_.end()) return;
    file->second.probes = std::make_shared<const Probes>(std::move(probes));
    publish(*document);
  }

  void publish(const Document& document) {
    File& file = files_.at(document.uri);
    file.isBehind = std::exchange(file.isPlacing, true);
    if (file.isBehind) return;
    session_.activate(document.uri);
    session_.computeView(
        [document, probes = file.probes](ViewSources& sources) {
          return probesJson(placeProbes(*probes, sources.documents, sources.viewOptions), nullptr, &document);
        },
        [self = shared_from_this(), uri = document.uri, stop = file.stop.get_token()](const JsonText& marks) {
          const Document* now = self->session_.document(uri);
          if (stop.stop_requested()) return;
          File& placed = self->files_.at(uri);
          placed.isPlacing = false;
          if (now == nullptr) return;
          placed.isBehind ? self->publish(*now)
                          : self->session_.client.notify("heatline/publishProbes", marks);
        },
        session_.showingErrors());
  }

  Session& session_;
  /// By URI.
  std::map<std::string, File> files_;
  bool isChecking_ = false;
  Clock::time_point nextWalk_;
};

}  // namespace

void addProbes(Session& session) {
  using namespace protocol;
  session.client.onSlowRequest<ProbesParams>(
      "heatline/probes", [&](const ProbesParams& params, const Reply& reply) {
        const auto answer = [&session, reply](const Probes& probes) {
          const std::vector<PlacedProbes> lines =
              placeProbes(probes, session.workspace.documents, session.workspace.viewOptions);
          if (lines.empty()) refuseUnplaced(probes);
          reply(probesJson(lines, &session));
        };
        findProbes(session,
                   params.function.empty() ? queryAt(session, params.uri, params.line, true)
                                           : ProbeQuery{params.function},
                   reply.stop(), answer, Session::failing(reply));
      });

  const auto marks = std::make_shared<ProbeMarks>(session);
  session.documentListeners.emplace_back([&session, marks](const Document& document) {
    if (session.capabilities.draws) marks->update(document);
  });
  session.loop.every(std::chrono::seconds(1), [marks = marks.get()] { marks->checkBinaries(); });

  session.client.onSlowRequest<CodeActionParams>(
      "textDocument/codeAction", [&session, marks](const CodeActionParams& params, const Reply& reply) {
        const uint32_t line = params.range.start.line;
        const auto answer = [&session, reply, line, uri = params.uri](const Probes& probes) {
          session.activate(uri);
          reply(codeActionsFor(
              placeProbes(probes, session.workspace.documents, session.workspace.viewOptions, line + 1), uri,
              line, session.capabilities));
        };
        const std::string path = session.activate(params.uri);
        if (const Probes* known = params.wantsKinds ? nullptr : marks->known(params.uri))
          return answer(*known);
        // Editors ask by themselves at every move of the cursor, which is no reason to read a binary.
        if (params.isAutomatic || params.wantsKinds || path.empty()) return reply(Json::array());
        ProbeQuery query = queryAt(session, params.uri, line, false);
        query.withVariables = false;
        findProbes(session, query, reply.stop(), answer,
                   [reply](const std::exception_ptr&) { reply(Json::array()); });
      });
}

}  // namespace heatline::lsp
