#include <cerrno>
#include <csignal>
#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/version.h"

namespace heatline::lsp {
namespace {

Json serverCapabilities(const protocol::ClientCapabilities& client) {
  constexpr int incrementalSync = 2;
  Json capabilities{
      {"positionEncoding", nameOf(client.encoding)},
      {"textDocumentSync", {{"openClose", true}, {"change", incrementalSync}, {"save", true}}},
      {"hoverProvider", true},
      {"codeActionProvider", true},
      {"workspace", {{"workspaceFolders", {{"supported", true}, {"changeNotifications", true}}}}},
      {"experimental", {{"heatline", {{"protocol", protocolVersion}}}}}};
  if (!client.draws)
    capabilities.update({{"inlayHintProvider", true},
                         {"codeLensProvider", {{"resolveProvider", false}}},
                         {"executeCommandProvider", {{"commands", commandNames()}}}});
  return capabilities;
}

/// The workspace's folders and the client's settings, from initialize on.
class Lifecycle {
public:
  Lifecycle(Session& session, std::function<void(int)> exit) : session_(session), exit_(std::move(exit)) {}

  Json initialize(const protocol::InitializeParams& params) {
    session_.capabilities = params.capabilities;
    if (params.capabilities.progress) session_.progress.enable();
    session_.folders = params.folders;
    initial_.selection.pathConfig.search.workspace = roots();
    complain(readSettings(params.settings, initial_));
    configured_ = initial_;
    exitWith(params.processId);
    session_.choose(initial_);
    return {{"capabilities", serverCapabilities(params.capabilities)},
            {"serverInfo", {{"name", "heatline"}, {"version", version}}}};
  }

  /// Ends the server when the editor's process ends. In a container that process cannot be seen at all.
  void exitWith(std::optional<pid_t> editor) {
    if (editor && *editor > 0 && isAlive(*editor))
      session_.loop.every(std::chrono::seconds(2), [this, process = *editor] {
        if (!isAlive(process)) exit_(1);
      });
  }

  /// A client whose settings are pulled need not tell of their changes unless the server has registered.
  void followSettings() {
    if (session_.capabilities.configuration && session_.capabilities.configurationRegistration) {
      const Json registration{{"id", "settings"}, {"method", "workspace/didChangeConfiguration"}};
      session_.client.request("client/registerCapability", {{"registrations", Json::array({registration})}});
    }
    pullSettings();
  }

  void pullSettings() {
    if (!session_.capabilities.configuration) return;
    session_.client.request("workspace/configuration", {{"items", Json::array({{{"section", "heatline"}}})}},
                            [this](const Json& result) {
                              if (result.is_array() && !result.empty()) configure({result[0], "heatline"});
                            });
  }

  void configure(const protocol::Fields& settings) {
    Choices after = initial_, current = session_.choices();
    complain(readSettings(settings, after));
    takeChanges(configured_, after, current);
    configured_ = after;
    session_.choose(current);
  }

  void changeFolders(const protocol::FoldersParams& params) {
    for (const std::string& folder : params.removed) std::erase(session_.folders, folder);
    session_.folders.insert(session_.folders.end(), params.added.begin(), params.added.end());
    Choices current = session_.choices();
    initial_.selection.pathConfig.search.workspace = current.selection.pathConfig.search.workspace = roots();
    session_.choose(current);
  }

private:
  static bool isAlive(pid_t process) { return kill(process, 0) == 0 || errno != ESRCH; }

  std::vector<std::filesystem::path> roots() const {
    std::vector<std::filesystem::path> real;
    real.reserve(session_.folders.size());
    for (const std::string& folder : session_.folders) real.push_back(realPath(folder + "/."));
    return real.empty() ? std::vector{realPath(".")} : real;
  }

  void complain(const std::vector<std::string>& complaints) {
    for (const std::string& complaint : complaints)
      if (complained_.insert(complaint).second) session_.show(Session::Level::Warning, complaint);
  }

  Session& session_;
  std::function<void(int)> exit_;
  /// `initial_` comes from initializationOptions alone. `configured_` adds the client's configuration.
  Choices initial_, configured_;
  std::set<std::string> complained_;
};

}  // namespace

void addLifecycle(Session& session, std::function<void(int)> exit, std::optional<pid_t> editor) {
  using namespace protocol;
  const auto lifecycle = std::make_shared<Lifecycle>(session, std::move(exit));
  lifecycle->exitWith(editor);
  Endpoint& client = session.client;
  client.onRequest<InitializeParams>(
      "initialize", [=](const InitializeParams& params) { return lifecycle->initialize(params); });
  client.onNotification<NoParams>("initialized", [=](NoParams) { lifecycle->followSettings(); });
  client.onNotification<Fields>("workspace/didChangeConfiguration", [=](const Fields& params) {
    const Fields settings = params.find({"settings", "heatline"});
    settings.isNull() ? lifecycle->pullSettings() : lifecycle->configure(settings);
  });
  client.onNotification<FoldersParams>(
      "workspace/didChangeWorkspaceFolders",
      [=](const FoldersParams& params) { lifecycle->changeFolders(params); });
  client.onRequest<NoParams>("shutdown", [&](NoParams) {
    session.reloads.cancel();
    return Json();
  });
}

}  // namespace heatline::lsp
