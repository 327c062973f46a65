#include "protocol/params.h"

#include <nlohmann/json.hpp>

#include "protocol/uri.h"

namespace heatline::protocol {
namespace {

Position positionIn(const Fields& fields) { return {fields["line"].index(), fields["character"].index()}; }

Range rangeIn(const Fields& fields) { return {positionIn(fields["start"]), positionIn(fields["end"])}; }

std::vector<std::string> foldersIn(const Fields& list) {
  std::vector<std::string> folders;
  for (const Fields& folder : list.elements())
    if (const auto path = pathOfUri(folder["uri"].text())) folders.push_back(*path);
  return folders;
}

bool lists(const Fields& list, std::string_view wanted) {
  for (const std::string& text : list.texts())
    if (text == wanted) return true;
  return false;
}

/// The client lists its formats in the order of its preference.
bool prefersMarkdown(const Fields& formats) {
  for (const std::string& format : formats.texts())
    if (format == "markdown" || format == "plaintext") return format == "markdown";
  return false;
}

ClientCapabilities capabilitiesIn(const Fields& fields) {
  const Fields encodings = fields.find({"general", "positionEncodings"});
  return {
      .draws = fields.find({"experimental", "heatline"}).isTrue(),
      .progress = fields.find({"window", "workDoneProgress"}).isTrue(),
      .configuration = fields.find({"workspace", "configuration"}).isTrue(),
      .markdown = prefersMarkdown(fields.find({"textDocument", "hover", "contentFormat"})),
      .hintRefresh = fields.find({"workspace", "inlayHint", "refreshSupport"}).isTrue(),
      .lensRefresh = fields.find({"workspace", "codeLens", "refreshSupport"}).isTrue(),
      .codeActionLiterals = !fields.find({"textDocument", "codeAction", "codeActionLiteralSupport"}).isNull(),
      .showDocument = fields.find({"window", "showDocument", "support"}).isTrue(),
      .configurationRegistration =
          fields.find({"workspace", "didChangeConfiguration", "dynamicRegistration"}).isTrue(),
      // Prefer UTF-16, which all servers support: Neovim 0.10 and 0.11 need one encoding per buffer.
      .encoding = encodings.isNull() || lists(encodings, "utf-16") ? Encoding::Utf16
                  : lists(encodings, "utf-8")                      ? Encoding::Utf8
                  : lists(encodings, "utf-32")                     ? Encoding::Utf32
                                                                   : Encoding::Utf16};
}

}  // namespace

InitializeParams::InitializeParams(const Fields& fields)
    : processId(fields["processId"].optional(&Fields::integer)),
      folders(foldersIn(fields["workspaceFolders"])),
      capabilities(capabilitiesIn(fields["capabilities"])),
      settings(fields["initializationOptions"]) {
  const auto root = fields["rootUri"].isNull() ? fields["rootPath"].optional(&Fields::text)
                                               : pathOfUri(fields["rootUri"].text());
  if (folders.empty() && root) folders.push_back(*root);
  // Helix 25.07 opens documents without advertising it.
  if (fields.find({"clientInfo", "name"}).json() == "helix") capabilities.showDocument = true;
}

FoldersParams::FoldersParams(const Fields& fields)
    : added(foldersIn(fields["event"]["added"])), removed(foldersIn(fields["event"]["removed"])) {}

DocumentParams::DocumentParams(const Fields& fields) : uri(fields["textDocument"]["uri"].text()) {}

EditParams::EditParams(const Fields& fields)
    : DocumentParams(fields), version(fields["textDocument"]["version"].integer()) {
  if (fields["contentChanges"].isNull())
    changes.push_back({std::nullopt, fields["textDocument"]["text"].text()});
  for (const Fields& change : fields["contentChanges"].elements())
    changes.push_back({change["range"].isNull() ? std::nullopt : std::optional(rangeIn(change["range"])),
                       change["text"].text()});
}

PositionParams::PositionParams(const Fields& fields)
    : DocumentParams(fields), position(positionIn(fields["position"])) {}

RangeParams::RangeParams(const Fields& fields) : DocumentParams(fields), range(rangeIn(fields["range"])) {}

CodeActionParams::CodeActionParams(const Fields& fields)
    : RangeParams(fields),
      isAutomatic(fields["context"]["triggerKind"].optional(&Fields::integer) == 2),
      wantsKinds(!fields["context"]["only"].elements().empty()) {}

CommandParams::CommandParams(const Fields& fields)
    : command(fields["command"].text()), arguments(fields["arguments"].texts()) {}

LoadParams::LoadParams(const Fields& fields) : paths(fields["paths"].texts()) {
  if (paths.empty()) paths.push_back(fields["path"].text());
}

CompareParams::CompareParams(const Fields& fields) : paths(fields["paths"].texts()) {
  if (const auto path = fields["path"].optional(&Fields::text); path && paths.empty()) paths.push_back(*path);
}

ListParams::ListParams(const Fields& fields)
    : everything(fields["everything"].optional(&Fields::flag).value_or(false)),
      limit(fields["limit"].optional(&Fields::index).value_or(50)) {}

TargetParams::TargetParams(const Fields& fields)
    : function(fields["function"].optional(&Fields::text).value_or("")) {
  if (!fields["textDocument"].isNull()) uri = DocumentParams(fields).uri;
  if (!fields["position"].isNull()) line = PositionParams(fields).position.line;
}

ProbesParams::ProbesParams(const Fields& fields) : TargetParams(fields) {
  if (function.empty() && uri.empty()) fields.refuse("a function or a textDocument");
}

CallsParams::CallsParams(const Fields& fields)
    : TargetParams(fields),
      path(fields["path"].texts()),
      ownCode(fields["ownCode"].optional(&Fields::flag).value_or(false)) {
  if (function.empty() && !line) fields.refuse("a function, or a textDocument and a position");
}

AssemblyParams::AssemblyParams(const Fields& fields)
    : TargetParams(fields), copy(fields["copy"].optional(&Fields::text).value_or("")) {
  if (function.empty() && !line && copy.empty())
    fields.refuse("a function, a copy, or a textDocument and a position");
}

NextHotLineParams::NextHotLineParams(const Fields& fields)
    : TargetParams(fields), backwards(fields["backwards"].optional(&Fields::flag).value_or(false)) {}

TimelineParams::TimelineParams(const Fields& fields)
    : slices(fields["slices"].optional(&Fields::index).value_or(100)),
      rows(fields["rows"].optional(&Fields::index).value_or(10)) {
  if (slices < 1 || slices > 2000) fields["slices"].refuse("from 1 to 2000");
}

FlameParams::FlameParams(const Fields& fields)
    : inverted(fields["inverted"].optional(&Fields::flag).value_or(false)) {}

ExplainParams::ExplainParams(const Fields& fields)
    : address(fields["address"].optional(&Fields::text)), binary(fields["binary"].optional(&Fields::text)) {}

ResolveParams::ResolveParams(const Fields& fields) : ExplainParams(fields) {
  address = fields["address"].text();
}

PageParams::PageParams(const Fields& fields)
    : path(fields["path"].text()),
      withSource(fields["source"].optional(&Fields::flag).value_or(true)),
      force(fields["force"].optional(&Fields::flag).value_or(false)) {}

RecordParams::RecordParams(const Fields& fields)
    : command(fields["command"].text()), waits(fields["waits"].optional(&Fields::flag).value_or(false)) {
  const Fields target = fields["probe"];
  if (target.isNull()) return;
  if (probe.emplace(target).function.empty() && !probe->line)
    target.refuse("a function, or a textDocument and a position");
  wholeFunction = target["wholeFunction"].optional(&Fields::flag).value_or(false);
}

}  // namespace heatline::protocol
