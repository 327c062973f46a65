#include <nlohmann/json.hpp>

#include "resolver/support/error.h"
#include "server/lsp/features.h"
#include "server/views/summary.h"

namespace heatline::lsp {
namespace {

/// The commands for editors without a plugin. `argument` is all that was typed after the name.
class Commands {
public:
  using Argument = const std::optional<std::string>&;
  using Command = void (Commands::*)(Argument);

  static const std::map<std::string, Command>& all() {
    static const std::map<std::string, Command> commands{{"heatline.load", &Commands::load},
                                                         {"heatline.toggle", &Commands::toggle},
                                                         {"heatline.cycleMetric", &Commands::cycleMetric},
                                                         {"heatline.nextHotLine", &Commands::step<false>},
                                                         {"heatline.previousHotLine", &Commands::step<true>},
                                                         {"heatline.goToAddress", &Commands::goToAddress},
                                                         {"heatline.compare", &Commands::compare},
                                                         {"heatline.stopComparing", &Commands::endComparison},
                                                         {"heatline.problems", &Commands::problems},
                                                         {"heatline.copy", &Commands::copy}};
    return commands;
  }

  explicit Commands(Session& session) : session_(session) {}

private:
  void load(Argument path) {
    // The status listener reports a failure that lasts.
    const auto done = [&session = session_](const std::exception_ptr& error) {
      if (!session.reloads.failure()) session.showingErrors()(error);
    };
    session_.reloads.load(path ? std::vector{expandedPath(*path, session_.workspace.selection())}
                               : std::vector<std::filesystem::path>(),
                          {}, done);
  }

  void toggle(Argument) {
    session_.workspace.viewOptions.enabled = !session_.workspace.viewOptions.enabled;
    session_.viewChanged();
  }

  void cycleMetric(Argument) {
    Metric& metric = session_.workspace.viewOptions.metric;
    const ShownMetric& next = shownMetrics[(static_cast<size_t>(metric) + 1) % shownMetrics.size()];
    metric = next.metric;
    session_.viewChanged();
    session_.show(Session::Level::Info, std::string("heatline shows ") + next.label);
  }

  /// A command is not told where the cursor is, so it steps from the line that it opened last.
  template <bool Backwards>
  void step(Argument) {
    const auto item =
        nextHotLine(session_.requireView(), lastStop_.path, lastStop_.line.value_or(0), Backwards);
    if (!item) throw Error("no hot line is in a source file here");
    open(lastStop_ = item->location);
  }

  void goToAddress(Argument address) {
    if (!address) throw Error("heatline.goToAddress needs an address");
    const auto openFirst = [this](const std::vector<ResolvedAddress>& answers, const Snapshot*) {
      for (const ResolvedAddress& resolved : answers)
        for (const ResolvedAddress::Frame& frame : resolved.frames)
          if (const SourceLocation location = session_.workspace.locationOf(frame); location.line)
            return open(location);
      throw Error("{}", answers.front().problem ? answers.front().problem->message()
                                                : "its source is not here, or has changed");
    };
    lookUpAddress(session_, *address, std::nullopt, {}, openFirst, session_.showingErrors());
  }

  void compare(Argument path) {
    startComparing(session_, path ? std::vector{*path} : std::vector<std::string>(), {},
                   session_.showingErrors());
  }

  void endComparison(Argument) { stopComparing(session_, {}, session_.showingErrors()); }

  void problems(Argument) {
    std::string text = joinedSummary(statusSummary(session_)) + ".";
    for (const Problem& problem : currentProblems(session_)) text += " " + problem.message();
    session_.show(Session::Level::Info, text);
  }

  void copy(Argument text) { session_.show(Session::Level::Info, text.value_or("")); }

  /// A client that cannot open the place is told it.
  void open(const SourceLocation& location) {
    const auto tell = [this, place = location.label + "  " + location.code] {
      session_.show(Session::Level::Info, place);
    };
    if (!session_.capabilities.showDocument) return tell();
    const Json start{{"line", *location.line - 1}, {"character", 0}};
    session_.client.request("window/showDocument",
                            {{"uri", session_.uriOf(location.path)},
                             {"takeFocus", true},
                             {"selection", {{"start", start}, {"end", start}}}},
                            [tell](const Json& result) {
                              if (protocol::Fields(result, "result").find({"success"}).json() == false)
                                tell();
                            });
  }

  Session& session_;
  SourceLocation lastStop_;
};

}  // namespace

std::vector<std::string> commandNames() {
  std::vector<std::string> names;
  for (const auto& [name, command] : Commands::all()) names.push_back(name);
  return names;
}

void addCommands(Session& session) {
  session.client.onRequest<protocol::CommandParams>(
      "workspace/executeCommand",
      [&session, commands = std::make_shared<Commands>(session)](const protocol::CommandParams& params) {
        const auto command = Commands::all().find(params.command);
        if (command == Commands::all().end())
          throw protocol::RpcError(protocol::ErrorCode::InvalidParams,
                                   "there is no command " + params.command);
        std::optional<std::string> argument;
        for (const std::string& word : params.arguments) argument = argument ? *argument + " " + word : word;
        try {
          std::invoke(command->second, *commands, argument);
        } catch (const Error&) {
          // Helix only logs an error response, so the error is also sent as a message.
          session.showingErrors()(std::current_exception());
          throw;
        }
        return Json();
      });
}

}  // namespace heatline::lsp
