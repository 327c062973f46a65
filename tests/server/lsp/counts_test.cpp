#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/lsp/editor.h"

namespace heatline::test {

TEST_CASE("lines have their three sums, and labels and heat that follow the view") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  CHECK(editor.counts() == Project::usualTotals);
  CHECK(editor.counts("self") == Json{{"square", 600}, {"loop", 150}, {"recurses", 48}, {"rare", 2}});
  CHECK(editor.counts("withInlined") ==
        Json{{"square", 600}, {"loop", 150}, {"inlines", 200}, {"recurses", 48}, {"rare", 2}});
  Json lines = editor.lines();
  CHECK(lines["square"]["total"]["weight"] == 600'000'000);
  CHECK(lines["square"]["label"] == "60.0% total · 600");
  CHECK(lines["square"]["heat"] == 5);
  CHECK(lines["callsWalk"]["heat"] == 0);
  Json leaf = editor.ask("heatline/annotations", editor.document())["functions"][0];
  CHECK(editor.markerOn(leaf["line"]) == "leaf");
  CHECK(leaf["label"] == "function: 95.0% total · 75.0% self");

  const Json revision = editor.shows(1000)["revision"];
  CHECK(editor.ask("heatline/setView", {{"metric", "self"}, {"minPercent", 10}})["revision"] > revision);
  CHECK(editor.lines("label") == Json{{"square", "60.0% self · 600"}, {"loop", "15.0% self · 150"}});
  editor.ask("heatline/setView", {{"relativeTo", "function"}});
  CHECK(editor.lines("label")["square"] == "63.2% of function, self · 600");
  editor.allHeard("heatline/publishAnnotations");
  editor.ask("heatline/setView", {{"enabled", false}});
  CHECK(editor.heard("heatline/publishAnnotations")["lines"].empty());
  CHECK(editor.ask("textDocument/hover", editor.at("square")).is_null());
}

TEST_CASE("a reload counts alike what it looks up during and after the reading") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);

  // Lookups start with every few thousand new addresses, so those of the last sample are left for the end.
  constexpr int elsewhere = 20'000;
  PerfWriter recording = project.recording();
  for (uint64_t address = 1; address <= elsewhere; ++address)
    recording.sample({.ip = address, .time = 10'000'000'000 + address});
  Binutils program(project.binary);
  const uint64_t late = program.addressOf(fmt::format("app.c:{}", lineOf(Project::original, "zero") + 1));
  constexpr uint64_t bias = 0x7000'0000;
  recording.map(program.mapping(bias)).sample({.ip = bias + late, .time = 12'000'000'000}, 7);
  project.put("perf.data", recording.bytes());
  editor.shows(1000 + elsewhere + 7);

  Json expected = Project::usualTotals;
  expected["zero"] = 7;
  CHECK(editor.counts() == expected);
}

TEST_CASE("a refused view changes nothing") {
  Project project;
  Editor editor(project.recorded());
  const Json before = editor.shows(1000);
  CHECK(says(editor.refusal("heatline/setView", {{"metric", "self"}, {"event", "cycles"}})["message"],
             "cpu-clock"));
  editor.refusal("heatline/setView", {{"enabled", false}, {"filter", {{"function", "nothing"}}}});
  editor.refusal("heatline/setView", {{"metric", "self"}, {"minPercent", 101}});
  CHECK(editor.status("ready") == before);
}

TEST_CASE("a plain client gets hints, lenses and, if it asks, diagnostics") {
  Project project;
  Editor editor(project.recorded(), Editor::plain);
  CHECK(editor.ask("textDocument/inlayHint", editor.at("square")).size() == 1);
  editor.ask("heatline/hotLoops");  // Loops come after the counts, and this waits for them.
  Json hints = editor.ask("textDocument/inlayHint", editor.at("loop"));
  REQUIRE(hints.size() == 1);
  CHECK(hints[0]["label"] == "15.0% total · 150 · loop: 60.0% total · scalar");
  Json lens = editor.ask("textDocument/codeLens", editor.document())[1];
  CHECK(editor.markerOn(lens["range"]["start"]["line"]) == "walk");
  CHECK(lens["command"]["title"] == "function: 54.8% total · 4.8% self");
  for (const char* method : {"heatline/status", "heatline/publishAnnotations",
                             "textDocument/publishDiagnostics", "workspace/inlayHint/refresh"})
    CHECK(editor.allHeard(method).empty());

  editor.configure({{"diagnostics", true}, {"minPercent", 59}});
  Json diagnostics = editor.heard("textDocument/publishDiagnostics")["diagnostics"];
  REQUIRE(diagnostics.size() == 4);
  CHECK(editor.markerOn(diagnostics[1]["range"]["start"]["line"]) == "loop");
  CHECK(editor.markerOn(diagnostics[2]["range"]["start"]["line"]) == "square");
  CHECK(diagnostics[2]["message"] == "60.0% total · 600");
  CHECK(diagnostics[1]["severity"] == 4);
  CHECK(editor.ask("textDocument/inlayHint", editor.at("square")).empty());
  editor.configure({{"diagnostics", false}});
  CHECK(editor.heard("textDocument/publishDiagnostics")["diagnostics"].empty());
}

TEST_CASE("a plain client is told to refresh, and of a load that fails") {
  Project project;
  Editor editor(project.recorded(), Json::parse(R"({"workspace": {"inlayHint": {"refreshSupport": true},
                                                                  "codeLens": {"refreshSupport": true}}})"));
  do {
    editor.heard("workspace/inlayHint/refresh");
    editor.heard("workspace/codeLens/refresh");
  } while (editor.ask("textDocument/inlayHint", editor.at("loop")).empty());
  for (const char* path : {"first.data", "second.data"}) {
    editor.run("heatline.load", {path});
    CHECK(says(editor.heard("window/showMessage")["message"], path));
  }
}

TEST_CASE("a hover has the sums, the calls and the addresses") {
  Project project;
  Editor editor(project.recorded()), plain(project, Editor::plain);
  editor.shows(1000);
  Json hover = editor.ask("textDocument/hover", editor.at("inlines"))["contents"];
  CHECK(hover["kind"] == "markdown");
  const uint64_t address = Binutils(project.binary).addressOf("scale.h:2");
  for (const std::string& part :
       {std::string("20.0% total: 200 ms, 200 samples"), std::string("0.0% self: 0 s, 0 samples"),
        std::string("**Inlined here**\n- 20.0% `scale`"), std::string("**Called from**\n- 20.0% `main`"),
        fmt::format("**Hottest addresses**\n- 20.0% `app+{:#x}`", address)})
    CHECK_MESSAGE(says(hover["value"], part), part);
  CHECK(editor.ask("textDocument/hover", editor.at("global")).is_null());

  plain.ask("heatline/load", {{"path", "perf.data"}});
  hover = plain.ask("textDocument/hover", plain.at("leaf"))["contents"];
  CHECK(hover["kind"] == "plaintext");
  CHECK(says(hover["value"], "The function\n- 95.0% total: 950 ms, 950 samples"));
}

TEST_CASE("commands do for a plain client what a plugin would") {
  Project project;
  Editor editor(project.recorded(), Json::parse(R"({"window": {"showDocument": {"support": true}}})"));
  editor.ask("textDocument/inlayHint", editor.at("loop"));
  const auto opened = [&](const char* command, const std::vector<std::string>& arguments = {}) {
    editor.run(command, arguments);
    Json shown = editor.heard("window/showDocument");
    CHECK(shown["uri"] == editor.uri);
    return editor.markerOn(shown["selection"]["start"]["line"]);
  };
  CHECK(opened("heatline.nextHotLine") == "square");
  CHECK(opened("heatline.nextHotLine") == "inlines");
  CHECK(opened("heatline.previousHotLine") == "square");
  CHECK(opened("heatline.goToAddress",
               {fmt::format("app+{:#x}", Binutils(project.binary).symbols().at("walk"))}) == "walk");

  const auto told = [&](const char* command, const std::vector<std::string>& arguments = {}) {
    editor.send("workspace/executeCommand", {{"command", command}, {"arguments", arguments}});
    return editor.heard("window/showMessage")["message"];
  };
  CHECK(says(told("heatline.problems"), "1,000 samples"));
  CHECK(told("heatline.copy", {"two", "words"}) == "two words");
  CHECK(says(told("heatline.goToAddress"), "needs an address"));
  CHECK(says(told("heatline.compare"), "no previous run"));
  CHECK(told("heatline.cycleMetric") == "heatline shows with inlined");
  CHECK_FALSE(editor.lines().contains("direct"));
  editor.run("heatline.toggle");
  CHECK(editor.lines().empty());
}

}  // namespace heatline::test
