#include "server/views/annotations.h"

#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/wire/wire.h"

namespace heatline::lsp {
namespace {

Annotations annotationsOf(Session& session, const std::string& uri) {
  const auto view = session.workspace.view();
  return view ? annotate(*view, session.activate(uri)) : Annotations();
}

JsonText annotationsJson(Session& session, const std::string& uri) {
  const Document* document = session.document(uri);
  JsonText out;
  out.object([&] {
    out["uri"].string(uri);
    out["version"].json(document != nullptr ? Json(document->version) : Json());
    wire::writeAnnotations(out, annotationsOf(session, uri), 0);
  });
  return out;
}

/// Returns the labels for a client that does not draw, each with the position of its line's end.
std::vector<std::pair<Json, std::string>> labelsAtLineEnds(Session& session, const std::string& uri,
                                                           bool withFunctions) {
  const Annotations annotations = annotationsOf(session, uri);
  std::map<uint32_t, std::string> labels;
  const auto add = [&](uint32_t line, const std::string& label) {
    labels[line] += labels[line].empty() ? label : " · " + label;
  };
  if (!annotations.staleReason.empty()) add(1, "stale profile: " + annotations.staleReason);
  for (const LineAnnotation& line : annotations.lines) add(line.line, line.label);
  for (const LoopAnnotation& loop : annotations.loops) add(loop.line, loop.label);
  for (const FunctionAnnotation& function : annotations.functions)
    if (withFunctions || !function.staleReason.empty()) add(function.line, function.label);

  const std::string path = session.activate(uri);
  const TextPointer text = labels.empty() ? nullptr : session.workspace.documents.todayOf(path);
  std::vector<std::pair<Json, std::string>> placed;
  placed.reserve(labels.size());
  for (const auto& [line, label] : labels)
    placed.emplace_back(
        Json{{"line", line - 1},
             {"character", text ? lengthOf(text->line(line), session.capabilities.encoding) : 0}},
        label);
  return placed;
}

Json inlayHints(Session& session, const protocol::RangeParams& params) {
  Json hints = Json::array();
  // Diagnostics already show the counts, so hints would repeat them.
  if (session.workspace.viewOptions.diagnostics) return hints;
  const auto& [start, end] = params.range;
  for (const auto& [position, label] : labelsAtLineEnds(session, params.uri, false))
    // A client that asks in pieces ends each at the start of the next one's first line.
    if (const std::pair at(position["line"].get<uint32_t>(), position["character"].get<uint32_t>());
        at >= std::pair(start.line, start.character) && at <= std::pair(end.line, end.character))
      hints.push_back({{"position", position}, {"label", label}, {"paddingLeft", true}});
  return hints;
}

Json codeLenses(Session& session, const std::string& uri) {
  Json lenses = Json::array();
  for (const FunctionAnnotation& function : annotationsOf(session, uri).functions) {
    const Json start{{"line", function.line - 1}, {"character", 0}};
    lenses.push_back({{"range", {{"start", start}, {"end", start}}},
                      {"command", {{"title", function.label}, {"command", "heatline.problems"}}}});
  }
  return lenses;
}

void publishDiagnostics(Session& session, const Document& document) {
  constexpr int hintSeverity = 4;
  Json diagnostics = Json::array();
  if (session.workspace.viewOptions.diagnostics)
    for (const auto& [position, label] : labelsAtLineEnds(session, document.uri, true))
      diagnostics.push_back({{"range", {{"start", position}, {"end", position}}},
                             {"severity", hintSeverity},
                             {"source", "heatline"},
                             {"message", label}});
  session.client.notify("textDocument/publishDiagnostics",
                        {{"uri", document.uri}, {"version", document.version}, {"diagnostics", diagnostics}});
}

}  // namespace

void addAnnotations(Session& session) {
  using namespace protocol;
  Endpoint& client = session.client;
  client.onRequest<DocumentParams>("heatline/annotations", [&](const DocumentParams& params) {
    return annotationsJson(session, params.uri);
  });
  client.onSlowRequest<RangeParams>(
      "textDocument/inlayHint", [&](const RangeParams& params, const Reply& reply) {
        const auto answer = [&session, params, reply] { reply(inlayHints(session, params)); };
        // A client that cannot be told to ask again, such as Helix, would keep an empty answer.
        session.capabilities.hintRefresh ? answer() : session.afterFirstLoad(answer);
      });
  client.onRequest<DocumentParams>(
      "textDocument/codeLens", [&](const DocumentParams& params) { return codeLenses(session, params.uri); });

  session.documentListeners.emplace_back(
      [&, diagnosed = std::set<std::string>()](const Document& document) mutable {
        if (session.capabilities.draws)
          return client.notify("heatline/publishAnnotations", annotationsJson(session, document.uri));
        if (session.workspace.viewOptions.diagnostics) diagnosed.insert(document.uri);
        if (session.workspace.viewOptions.diagnostics || diagnosed.erase(document.uri) > 0)
          publishDiagnostics(session, document);
      });
  session.viewListeners.emplace_back([&, told = 0]() mutable {
    if (session.capabilities.draws ||
        std::exchange(told, session.annotationsRevision) == session.annotationsRevision)
      return;
    if (session.capabilities.hintRefresh) client.request("workspace/inlayHint/refresh", nullptr);
    if (session.capabilities.lensRefresh) client.request("workspace/codeLens/refresh", nullptr);
  });
}

}  // namespace heatline::lsp
