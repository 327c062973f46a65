#include "tests/server/lsp/editor.h"

#include <algorithm>

#include "protocol/uri.h"
#include "tests/support/markers.h"
#include "tests/support/programs.h"

namespace heatline::test {

const Json Editor::drawing = Json::parse(R"({"experimental": {"heatline": true},
    "textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]},
                     "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}})");
const Json Editor::plain = Json::object();

Editor::Editor(const Project& project, const Json& capabilities, Json settings)
    : project(project), uri(protocol::uriOfPath(project.source.native())), text(contentOf(project.source)) {
  settings.emplace("minPercent", 0);
  initialized = ask("initialize", {{"rootUri", protocol::uriOfPath(project.root.native())},
                                   {"capabilities", capabilities},
                                   {"initializationOptions", settings}});
  notify("initialized");
  open(uri, text);
}

void Editor::open(const std::string& otherUri, const std::string& otherText) {
  notify("textDocument/didOpen",
         {{"textDocument", {{"uri", otherUri}, {"version", 1}, {"text", otherText}}}});
}

void Editor::edit(const std::string& now) {
  const std::vector<std::string> before = linesIn(text), after = linesIn(now);
  const auto [first, start] = std::ranges::mismatch(before, after);
  const auto [last, end] = std::mismatch(before.rbegin(), std::reverse_iterator(first), after.rbegin(),
                                         std::reverse_iterator(start));
  Json change;
  std::string inserted;
  for (auto line = start; line != end.base(); ++line) inserted += *line + "\n";
  change["text"] = inserted;
  change["range"]["start"] = {{"line", first - before.begin()}, {"character", 0}};
  change["range"]["end"] = {{"line", last.base() - before.begin()}, {"character", 0}};
  text = now;
  notify("textDocument/didChange", {{"textDocument", {{"uri", uri}, {"version", ++version}}},
                                    {"contentChanges", Json::array({change})}});
}

void Editor::save(const std::string& now) {
  edit(now);
  lines();
  project.save(now);
  notify("textDocument/didSave", document());
  lines();
}

void Editor::configure(const Json& settings) {
  notify("workspace/didChangeConfiguration", {{"settings", {{"heatline", settings}}}});
}

Json Editor::run(const std::string& command, const std::vector<std::string>& arguments) {
  return ask("workspace/executeCommand", {{"command", command}, {"arguments", arguments}});
}

Json Editor::shows(int samples) {
  const auto isShown = [&](Json& latest) {
    return latest["state"] == "ready" && latest["events"][0]["samples"] == samples;
  };
  status(isShown);
  // Loops come after the counts and are published too. This request waits for them.
  ask("heatline/hotLoops");
  return status(isShown);
}

Json Editor::at(const std::string& marker, const Json& more) const {
  Json params = document();
  params["position"] = {{"line", lineOf(text, marker)}, {"character", 0}};
  params["range"] = {{"start", params["position"]},
                     {"end", {{"line", lineOf(text, marker) + 1}, {"character", 0}}}};
  params.update(more);
  return params;
}

std::string Editor::markerOn(const Json& line) const {
  const std::string code = linesIn(text).at(line), marker = markerOf(code);
  return marker.empty() ? code : marker;
}

Json Editor::lines(const std::string& member) {
  Json annotations = ask("heatline/annotations", document()), byMarker = Json::object();
  for (Json& line : annotations["lines"])
    byMarker[markerOn(line["line"])] = member.empty() ? line : line[member];
  return byMarker;
}

Json Editor::counts(const std::string& sum) {
  Json all = lines(sum), samples = Json::object();
  for (const auto& entry : all.items())
    if (entry.value()["samples"] != 0) samples[entry.key()] = entry.value()["samples"];
  return samples;
}

std::string Editor::listed(const Json& items) const {
  std::string all;
  for (const Json& item : items) {
    const std::string label = item["label"];
    const bool isHere = item.value("uri", "") == uri && item.contains("line");
    all += (all.empty() ? "" : " ") + (isHere ? markerOn(item["line"]) : label.substr(label.find("  ") + 2)) +
           "=" + item["count"]["samples"].dump();
  }
  return all;
}

std::string Editor::list(const std::string& method, const Json& params) {
  return listed(ask(method, params)["items"]);
}

}  // namespace heatline::test
