// A client gets only what it says that it can take.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "protocol/uri.h"
#include "tests/server/lsp/editor.h"

namespace heatline::test {

TEST_CASE("a client without code action literals gets commands") {
  Project project;
  project.build();
  Editor editor(project, Editor::plain);
  Json command = editor.ask("textDocument/codeAction", editor.at("rare"))[0];
  CHECK(command["command"] == "heatline.copy");
  CHECK(says(command["title"], "for this line"));
  CHECK(command["arguments"].size() == 1);
}

TEST_CASE("a client that cannot show a document is told the place") {
  Project project;
  Editor editor(project.recorded(), Editor::plain);
  editor.ask("textDocument/inlayHint", editor.at("loop"));
  editor.run("heatline.nextHotLine");
  CHECK(says(editor.heard("window/showMessage")["message"],
             fmt::format("app.c:{}  sum += i * i;", lineOf(editor.text, "square") + 1)));
  CHECK(editor.allHeard("window/showDocument").empty());
}

TEST_CASE("Helix is asked to show a document, although it does not advertise that") {
  Project project;
  Client client;
  client.ask("initialize", {{"rootUri", protocol::uriOfPath(project.recorded().root.native())},
                            {"clientInfo", {{"name", "helix"}}}});
  client.ask("heatline/load", {{"path", "perf.data"}});
  client.ask("workspace/executeCommand", {{"command", "heatline.nextHotLine"}});
  CHECK(client.heard("window/showDocument")["selection"]["start"]["line"] ==
        lineOf(Project::original, "square"));
}

TEST_CASE("a hover is in the format that the client prefers") {
  Project project;
  Editor editor(project.recorded(),
                Json::parse(R"({"textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}}})"));
  editor.ask("heatline/load", {{"path", "perf.data"}});
  CHECK(editor.ask("textDocument/hover", editor.at("square"))["contents"]["kind"] == "plaintext");
}

TEST_CASE("the server registers for changes of the settings that it pulls, where it may") {
  const Project project;
  for (const bool may : {true, false}) {
    Editor editor(project,
                  {{"workspace",
                    {{"configuration", true}, {"didChangeConfiguration", {{"dynamicRegistration", may}}}}}});
    Json heard = editor.allHeard("client/registerCapability");
    REQUIRE(heard.size() == (may ? 1 : 0));
    if (may) CHECK(heard[0]["registrations"][0]["method"] == "workspace/didChangeConfiguration");
  }
}

TEST_CASE("ranges that adjoin share no inlay hint") {
  Project project;
  Editor editor(project.recorded(), Editor::plain);
  for (const char* marker : {"loop", "square", "inlines"}) {
    Json hints = editor.ask("textDocument/inlayHint", editor.at(marker));
    REQUIRE(hints.size() == 1);
    CHECK(editor.markerOn(hints[0]["position"]["line"]) == marker);
  }
}

TEST_CASE("an edit with half a surrogate pair still moves the counts") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  editor.write(protocol::framed(
      R"({"method": "textDocument/didChange", "params": {"textDocument": {"version": 2, "uri": ")" +
      editor.uri + R"("}, "contentChanges": [{"text": "// \ud83d \udd25 \ud83d\udd25 \\ud83d\n",
      "range": {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}}]}})"));
  editor.text.insert(0, "\n");
  CHECK(editor.counts() == Project::usualTotals);
}

TEST_CASE("a message in another charset than UTF-8 is refused") {
  const Project project;
  Editor editor(project);
  const auto send = [&](const std::string& charset) {
    editor.write("Content-Type: application/vscode-jsonrpc; charset=" + charset + "\r\n" +
                 protocol::framed(R"({"id": "a", "method": "heatline/clear"})"));
  };
  send("iso-8859-1");
  CHECK(editor.replyTo(nullptr)["error"]["code"] == -32700);
  for (const char* charset : {"utf-8", "utf8", "\"UTF-8\""}) {
    send(charset);
    CHECK(editor.replyTo("a").contains("result"));
  }
}

}  // namespace heatline::test
