#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/lsp/editor.h"

namespace heatline::test {
namespace {

/// No control character, and no replacement of a byte that was no UTF-8, in any text that people read.
void checkIsPlain(const Json& json, const std::string& key = "") {
  if (json.is_structured())
    for (const auto& member : json.items()) checkIsPlain(member.value(), member.key());
  if (!json.is_string() || key == "path" || key == "uri") return;
  INFO(key, ": ", json.dump());
  for (const char* bad : {"\x1b", "\r", "\u202e\u202c", "\ufffd"}) CHECK_FALSE(says(json, bad));
}

}  // namespace

TEST_CASE("hostile names are text everywhere") {
  const std::vector<std::pair<std::string, std::string>> names{
      {"<img src=x onerror=alert(1)>", "`<img src=x onerror=alert(1)>`"},
      {"$(rm x)", "`$(rm x)`"},
      {"[a](command:quit)", "`[a](command:quit)`"},
      {"a`<b>`c", "`` a`<b>`c ``"},
      {"\x1b[31mred\u202e\u202c", R"(`\x1b[31mred\u202e\u202c`)"},
      {"bad\xff\xc0", R"(`bad\xff\xc0`)"}};
  const Project project;
  const int caller = lineOf(Project::original, "direct") + 1,
            callee = lineOf(Project::original, "square") + 1;
  Editor editor(project);
  for (const auto& [name, inMarkdown] : names) {
    project.put("names.folded",
                fmt::format("main (app.c:{0});{1} (app.c:{2}) 9\nmain (app.c:{0});f ({1}.c:1) 1\n", caller,
                            name, callee));
    checkIsPlain(editor.ask("heatline/load", {{"path", "names.folded"}}));
    const Json hover = editor.ask("textDocument/hover", editor.at("direct"));
    CHECK_MESSAGE(says(hover["contents"]["value"], "90.0% " + inMarkdown), hover.dump());
    checkIsPlain(hover);
    for (const char* method : {"annotations", "hotLines", "hotFunctions", "callers", "callees", "flameGraph",
                               "filters", "explain"})
      checkIsPlain(
          editor.ask(std::string("heatline/") + method, editor.at("direct", {{"everything", true}})));
    const Json key = editor.ask("heatline/callers", editor.at("square"))["function"];
    checkIsPlain(editor.ask("heatline/setView", {{"filter", {{"function", key}}}}));
    editor.ask("heatline/clear");
  }
  checkIsPlain(editor.refusal("heatline/load", {{"path", "\x1b[31m"}}));
  editor.run("heatline.copy", {"[a](command:quit)\x1b"});
  CHECK(editor.heard("window/showMessage")["message"] == R"([a] (command:quit)\x1b)");
}

}  // namespace heatline::test
