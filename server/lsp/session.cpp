#include "server/lsp/session.h"

#include <nlohmann/json.hpp>

#include "protocol/uri.h"
#include "resolver/support/error.h"
#include "server/text/plain_text.h"
#include "server/wire/wire.h"

namespace heatline::lsp {

Session::Session(Loop& loop, protocol::Endpoint& client) : loop(loop), client(client) {}

void Session::viewChanged() {
  isViewChanged_ = true;
  const std::shared_ptr<const Snapshot>& snapshot = workspace.shown.snapshot;
  if (toldSnapshot_.lock() != snapshot || toldOfSnapshot_ != (snapshot != nullptr) ||
      toldViewOptions_ != workspace.viewOptions || toldPathConfig_ != workspace.selection().pathConfig) {
    toldPathConfig_ = workspace.selection().pathConfig;
    toldSnapshot_ = snapshot;
    toldOfSnapshot_ = snapshot != nullptr;
    toldViewOptions_ = workspace.viewOptions;
    ++revision;
    annotationsChanged();
  }
  flushSoon();
}

void Session::annotationsChanged() {
  isViewChanged_ = true;
  ++annotationsRevision;
  for (const auto& [key, document] : workspace.documents.byName()) changedDocuments_.insert(document.uri);
  flushSoon();
}

void Session::documentChanged(const Document& document) {
  changedDocuments_.insert(document.uri);
  flushSoon();
}

void Session::flushSoon() {
  if (std::exchange(isFlushPosted_, true)) return;
  loop.post([this] {
    isFlushPosted_ = false;
    if (!client.isRunning()) return;
    if (!awaitsFirstLoad())
      for (const auto& task : std::exchange(afterFirstLoad_, {})) task();
    if (std::exchange(isViewChanged_, false))
      for (const auto& listener : viewListeners) listener();
    for (const std::string& uri : std::exchange(changedDocuments_, {}))
      for (const auto& listener : documentListeners)
        if (const Document* open = document(uri)) listener(*open);
  });
}

const Document* Session::document(const std::string& uri) const {
  return workspace.documents.find(protocol::pathOfUri(uri).value_or(""));
}

std::string Session::activate(const std::string& uri) {
  if (const Document* open = document(uri)) {
    workspace.documents.activate(*open);
    return open->path;
  }
  const auto path = protocol::pathOfUri(uri);
  return path ? realPath(*path).native() : "";
}

std::string Session::uriOf(const std::string& path) const {
  if (const Document* open = workspace.documents.activeAt(path)) return open->uri;
  const std::vector<std::filesystem::path>& roots = workspace.roots();
  for (size_t index = 0; index < folders.size() && index < roots.size(); ++index)
    if (isWithin(path, roots[index]))
      return protocol::uriOfPath(
          (folders[index] / std::filesystem::path(path).lexically_relative(roots[index])).native());
  return protocol::uriOfPath(path);
}

void Session::choose(const Choices& choices) {
  workspace.viewOptions = choices.viewOptions;
  reloads.configure(choices.selection);
  viewChanged();
}

void Session::afterFirstLoad(std::function<void()> task) {
  awaitsFirstLoad() ? afterFirstLoad_.push_back(std::move(task)) : task();
}

ViewContext Session::requireView() {
  if (!workspace.shown.snapshot) throw noProfileError();
  return *workspace.view();
}

void Session::show(Level level, const std::string& message) {
  // VS Code reads [text](target) in a message as a link, which may run a command.
  std::string text = printable(message);
  for (size_t at = 0; (at = text.find("](", at)) != text.npos;) text.insert(++at, 1, ' ');
  client.notify("window/showMessage", {{"type", static_cast<int>(level)}, {"message", text}});
}

ReloadQueue::Done Session::failing(const Reply& reply) {
  return [reply](const std::exception_ptr& error) {
    try {
      if (error) std::rethrow_exception(error);
    } catch (const Cancelled&) {
      reply.fail(protocol::ErrorCode::RequestCancelled, "cancelled");
    } catch (const std::exception& cause) {
      reply.fail(protocol::ErrorCode::RequestFailed, cause.what());
    }
  };
}

ReloadQueue::Done Session::showingErrors() {
  return [this](const std::exception_ptr& error) {
    try {
      if (error) std::rethrow_exception(error);
    } catch (const Cancelled&) {
      return;
    } catch (const std::exception& cause) {
      show(Level::Error, std::string("heatline: ") + cause.what());
    }
  };
}

void addLocation(Json& json, const SourceLocation& location, const Session& session) {
  if (!location.path.empty()) json["uri"] = session.uriOf(location.path);
  if (location.line) json["line"] = *location.line - 1;
}

Json itemJson(const Item& item, const Session& session) {
  Json json{
      {"label", item.figure + "  " + item.text}, {"figure", item.figure},         {"text", item.text},
      {"detail", item.location.label},           {"count", wire::of(item.count)}, {"share", item.share}};
  addLocation(json, item.location, session);
  if (!item.function.empty()) json["function"] = item.function;
  if (item.inlined) json["inlined"] = true;
  if (item.recursive) json["recursive"] = true;
  if (item.restored) json["restored"] = wire::of(item.restored);
  if (!item.note.empty()) json["note"] = item.note;
  if (!item.lineKey.empty()) json["lineKey"] = item.lineKey;
  if (!item.via.empty()) json["via"] = item.via;
  if (item.isSpread()) json["lines"] = itemsJson(item.lines, session);
  return json;
}

Json itemsJson(const std::vector<Item>& items, const Session& session) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(itemJson(item, session));
  return json;
}

}  // namespace heatline::lsp
