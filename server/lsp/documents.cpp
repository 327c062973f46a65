#include <nlohmann/json.hpp>

#include "protocol/uri.h"
#include "server/lsp/features.h"

namespace heatline::lsp {
namespace {

void edit(Session& session, const std::string& name, Document document, const protocol::EditParams& params) {
  std::string text;
  if (document.text) {
    // Growing by one letter would copy the text again, to a block of twice the size.
    text.reserve(document.text->bytes().size() + 1024);
    text += document.text->bytes();
  }
  for (const protocol::TextChange& change : params.changes)
    applyChange(text, change, session.capabilities.encoding);
  document.text = std::make_shared<const SourceText>(std::move(text));
  document.version = params.version;
  session.documentChanged(session.workspace.documents.put(name, std::move(document)));
}

/// A build reads the disk and not the editor, so each version on disk may turn out to be the compiled one.
void observeDisk(Session& session, const std::string& path) {
  session.watcher.post([&history = session.workspace.history, path] { history.observe(path); });
}

}  // namespace

void addDocuments(Session& session) {
  using namespace protocol;
  Endpoint& client = session.client;
  client.onNotification<EditParams>("textDocument/didOpen", [&](const EditParams& params) {
    const auto named = pathOfUri(params.uri);
    if (!named) return;
    const std::string path = realPath(*named);
    observeDisk(session, path);
    edit(session, *named, {params.uri, path}, params);
  });
  client.onNotification<EditParams>("textDocument/didChange", [&](const EditParams& params) {
    if (const Document* open = session.document(params.uri))
      edit(session, pathOfUri(params.uri).value_or(""), *open, params);
  });
  client.onNotification<DocumentParams>("textDocument/didSave", [&](const DocumentParams& params) {
    if (const Document* document = session.document(params.uri)) observeDisk(session, document->path);
  });
  client.onNotification<DocumentParams>("textDocument/didClose", [&](const DocumentParams& params) {
    if (session.document(params.uri) == nullptr) return;
    session.workspace.documents.close(pathOfUri(params.uri).value_or(""));
    if (session.workspace.viewOptions.diagnostics && !session.capabilities.draws)
      client.notify("textDocument/publishDiagnostics", {{"uri", params.uri}, {"diagnostics", Json::array()}});
  });
}

}  // namespace heatline::lsp
