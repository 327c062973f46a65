#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "server/lsp/features.h"
#include "server/text/plain_text.h"
#include "server/views/details.h"

namespace heatline::lsp {
namespace {

std::string hoverText(const Details& details, bool markdown) {
  const auto prose = [&](const std::string& text) { return markdown ? markdownText(text) : text; };
  const auto code = [&](const std::string& text) { return markdown ? markdownCode(text) : text; };
  std::string text;
  for (const auto& [title, entries] : details.sections) {
    text += fmt::format("{0}{1}{2}{1}\n", text.empty() ? "" : "\n", markdown ? "**" : "", prose(title));
    for (const auto& [figure, name, place, note] : entries) {
      text += figure.empty() ? "-" : "- " + prose(figure);
      if (!name.empty()) text += " " + code(name);
      if (!place.empty()) text += " in " + code(place);
      if (!note.empty()) text += " " + prose(note);
      text += "\n";
    }
  }
  return text;
}

}  // namespace

void addHover(Session& session) {
  session.client.onSlowRequest<protocol::PositionParams>(
      "textDocument/hover", [&](const protocol::PositionParams& params, const Reply& reply) {
        session.computeView(
            [path = session.activate(params.uri), line = params.position.line + 1,
             markdown = session.capabilities.markdown](ViewSources& sources) -> Json {
              const auto view = sources.view();
              const auto details = view ? detailsAt(*view, path, line) : std::nullopt;
              if (!details) return nullptr;
              return {{"contents",
                       {{"kind", markdown ? "markdown" : "plaintext"},
                        {"value", hoverText(*details, markdown)}}}};
            },
            [reply](const Json& hover) { reply(hover); }, Session::failing(reply));
      });
}

}  // namespace heatline::lsp
