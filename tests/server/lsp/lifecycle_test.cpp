#include <doctest/doctest.h>

#include "protocol/uri.h"
#include "tests/server/lsp/editor.h"

namespace heatline::test {

TEST_CASE("a server exits with 0 after shutdown and otherwise with 1, even if no exit is sent") {
  for (const bool shutsDown : {true, false})
    for (const bool saysExit : {true, false}) {
      Client client;
      CHECK(client.refusal("heatline/hotLines")["code"] == -32002);
      const Scratch folder;
      client.ask("initialize", {{"rootPath", folder.path().native()}});
      if (shutsDown) CHECK(client.ask("shutdown").is_null());
      saysExit ? client.notify("exit") : client.hangUp();
      CHECK(client.exitStatus() == (shutsDown ? 0 : 1));
    }
}

TEST_CASE("requests that wait at shutdown or at exit are answered") {
  Project project;
  for (const char* ending : {"shutdown", "exit"}) {
    Editor editor(project.recorded());
    const std::array ids{editor.send("heatline/load", {{"path", "perf.data"}}),
                         editor.send("heatline/setView", {{"event", "cpu-clock"}}),
                         editor.send("heatline/probes", {{"function", "leaf"}}),
                         editor.send("heatline/profiles")};
    if (ending == std::string("shutdown")) editor.ask(ending);
    editor.notify("exit");
    for (const int id : ids) {
      const Json reply = editor.replyTo(id);
      CHECK(reply.contains("result") != reply.contains("error"));
    }
  }
}

TEST_CASE("bad input gets its error, and the server goes on") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  for (const auto& [bytes, code] : {std::pair{protocol::framed("{not json"), -32700},
                                    {"Content-Type: text\r\n\r\n{}", -32700},
                                    {"Content-Length: 1000000000\r\n\r\n{}", -32600}}) {
    editor.write(bytes);
    CHECK(editor.replyTo(nullptr)["error"]["code"] == code);
    CHECK(editor.counts() == Project::usualTotals);
  }
  CHECK(editor.refusal("heatline/nothing")["code"] == -32601);
  for (const auto& [method, params] : {std::pair{"heatline/load", R"({"path": 7})"},
                                       {"heatline/annotations", "{}"},
                                       {"heatline/callers", "{}"},
                                       {"heatline/probes", "{}"},
                                       {"heatline/resolve", "[1]"},
                                       {"heatline/hotLines", R"({"limit": -1})"},
                                       {"heatline/setView", R"({"metric": "most"})"},
                                       {"heatline/setView", R"({"filter": {"from": 2, "to": 1}})"},
                                       {"workspace/executeCommand", R"({"command": "heatline.nothing"})"}})
    CHECK_MESSAGE(editor.refusal(method, Json::parse(params))["code"] == -32602, std::string(params));
  editor.notify("textDocument/didChange", editor.document());
  CHECK(says(editor.heard("window/logMessage")["message"], "version must be"));
  CHECK(editor.counts() == Project::usualTotals);
}

TEST_CASE("nothing is advertised that would displace another language server") {
  const Project project;
  const auto advertised = [&](const Json& capabilities) {
    Editor editor(project, capabilities);
    CHECK(editor.initialized["capabilities"]["experimental"]["heatline"]["protocol"] == 1);
    CHECK(editor.initialized["serverInfo"]["version"].is_string());
    std::string names;
    for (const auto& entry : editor.initialized["capabilities"].items())
      if (entry.key().ends_with("Provider")) names += replaced(entry.key(), "Provider", " ");
    return names;
  };
  CHECK(advertised(Editor::drawing) == "codeAction hover ");
  CHECK(advertised(Editor::plain) == "codeAction codeLens executeCommand hover inlayHint ");
}

TEST_CASE("positions are in an encoding that the client has") {
  Project project;
  project.recorded();
  const int bytes = static_cast<int>(std::string("    sum += i * i; /*@square*/ /* é🔥 */").size());
  for (const auto& [offered, chosen, length] : {std::tuple{R"(["utf-8", "utf-16"])", "utf-16", bytes - 3},
                                                {R"(["utf-8"])", "utf-8", bytes},
                                                {R"(["utf-32"])", "utf-32", bytes - 4},
                                                {"null", "utf-16", bytes - 3}}) {
    Editor editor(project, {{"general", {{"positionEncodings", Json::parse(offered)}}}});
    CHECK(editor.initialized["capabilities"]["positionEncoding"] == chosen);
    CHECK(editor.ask("textDocument/inlayHint", editor.at("square"))[0]["position"]["character"] == length);
  }
}

TEST_CASE("URIs come back as the client spells them") {
  Project project;
  project.recorded();
  const std::filesystem::path link = project.scratch / "link";
  create_directory_symlink(project.root, link);
  Client client;
  client.ask("initialize", {{"rootUri", "file://" + link.native()}, {"capabilities", Editor::drawing}});
  client.status("ready");
  CHECK(client.ask("heatline/nextHotLine")["uri"] == "file://" + link.native() + "/app.c");

  const std::string spelled = "file://" + project.scratch.path().native() + "/my%20pr%c3%b3j%c3%a8ct+1/app.c";
  client.notify("textDocument/didOpen",
                {{"textDocument", {{"uri", spelled}, {"version", 4}, {"text", Project::original}}}});
  Json pushed = client.heard("heatline/publishAnnotations");
  CHECK(pushed["uri"] == spelled);
  CHECK(pushed["version"] == 4);
  CHECK(client.ask("heatline/nextHotLine")["uri"] == spelled);
  CHECK(client.ask("heatline/annotations", {{"textDocument", {{"uri", "untitled:1"}}}})["lines"].empty());
}

TEST_CASE("progress has one beginning and one end, and only for a client that takes it") {
  Project project;
  Json capabilities = Editor::drawing;
  capabilities["window"]["workDoneProgress"] = true;
  Editor editor(project.recorded(), capabilities), without(project);
  const Json token = editor.heard("window/workDoneProgress/create")["token"];
  const auto next = [&] {
    return editor.heard("$/progress", [&](Json& params) { return params["token"] == token; })["value"];
  };
  Json value = next();
  CHECK(value["kind"] == "begin");
  CHECK(value["title"] == "Loading perf.data");
  for (int percent = 0; value["kind"] != "end"; value = next()) {
    CHECK(value["percentage"] >= std::exchange(percent, value["percentage"].get<int>()));
    CHECK(percent <= 100);
  }
  CHECK(editor.allHeard("$/progress").empty());
  without.shows(1000);
  CHECK(without.allHeard("window/workDoneProgress/create").empty());
}

TEST_CASE("a load that is answered as cancelled has changed nothing") {
  Project project;
  Editor editor(project.recorded());
  project.record({{{"loop"}, 7}}, "other.data");
  editor.shows(1000);
  const int id = editor.send("heatline/load", {{"path", "other.data"}});
  editor.notify("$/cancelRequest", {{"id", id}});
  Json reply = editor.replyTo(id);
  const bool wasTooLate = reply.contains("result");
  if (!wasTooLate) CHECK(reply["error"]["code"] == -32800);
  CHECK(editor.status("ready")["events"][0]["samples"] == (wasTooLate ? 7 : 1000));
}

TEST_CASE("settings are pushed or pulled, and leave alone what they do not change") {
  Project project;
  Json capabilities = Editor::drawing;
  capabilities["workspace"]["configuration"] = true;
  project.recorded().record({{{"loop"}, 7}}, "other.data");
  Editor editor(project, capabilities, {{"profile", "${workspaceFolder}/other.data"}, {"metric", "self"}});
  CHECK(editor.heard("workspace/configuration")["items"][0]["section"] == "heatline");
  CHECK(editor.shows(7)["view"]["metric"] == "self");

  editor.ask("heatline/setView", {{"metric", "withInlined"}});
  editor.configuration = {{"minPercent", 3}};
  editor.notify("workspace/didChangeConfiguration");
  CHECK(editor.status([](Json& status) { return status["view"]["minPercent"] == 3; })["view"]["metric"] ==
        "withInlined");

  editor.configure({{"profile", ""}, {"metric", nullptr}, {"showStale", 1}, {"relativeTo", "function"}});
  Json view = editor.shows(1000)["view"];
  CHECK(view["metric"] == "total");
  CHECK(view["relativeTo"] == "function");
  CHECK(editor.heard("window/showMessage")["message"] ==
        "The setting heatline.showStale must be true or false.");
}

TEST_CASE("a workspace folder that is added is searched too") {
  const Project first;
  Project second;
  Editor editor(first);
  editor.status("empty");
  const Json folder{{"uri", protocol::uriOfPath(second.recorded().root.native())}};
  editor.notify("workspace/didChangeWorkspaceFolders", {{"event", {{"added", Json::array({folder})}}}});
  CHECK(editor.shows(1000)["profile"] == (second.root / "perf.data").native());
}

}  // namespace heatline::test
