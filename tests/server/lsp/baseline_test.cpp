#include <doctest/doctest.h>

#include "tests/server/lsp/editor.h"
#include "tests/support/programs.h"

namespace heatline::test {
namespace {

Json baselineTotals(Editor& editor) {
  Json all = editor.lines("baseline"), totals = Json::object();
  for (const auto& entry : all.items()) totals[entry.key()] = entry.value()["total"]["samples"];
  return totals;
}

/// Lets a server that starts later know the old text only by the old binary.
void keepAsBaseline(Project& project) {
  rename(project.binary, project.root / "old-app");
  rename(project.root / "perf.data", project.root / "perf.data.old");
}

}  // namespace

TEST_CASE("after an edit and a rebuild, the cheaper loop leads the gains and other lines keep their own") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  std::string text = "// Lines\n// above.\n" + replaced(editor.text, "i++)", "i += 4)");
  text = replaced(text, "  sum += scale", "  sink = sum; /*@added*/\n\n  sum += scale");
  editor.save(replaced(text, "  sink++; /*@rare*/\n", ""));
  project.build();
  project.record({{{"square", "callsLeaf", "recurses", "recurses", "callsWalk"}, 125},
                  {{"square", "direct"}, 25},
                  {{"loop", "direct"}, 38},
                  {{"added", "direct"}, 60},
                  {{"scale", "direct"}, 205},
                  {{"recurses", "callsWalk"}, 47}});
  editor.shows(500);

  Json status = editor.ask("heatline/compare");
  CHECK(says(status["summary"], "−500 ms (−50.0%) against the previous run"));
  CHECK(status["change"] == "−500 ms (−50.0%) against the previous run");
  Json changes = editor.ask("heatline/changes");
  CHECK(editor.listed(changes["gains"]) == "square=150 loop=38");
  CHECK(says(changes["gains"][0]["label"], "−450 ms  "));
  CHECK(editor.listed(changes["losses"]) == "added=60");
  CHECK(editor.listed(changes["unmatched"]) == "idle=2");
  CHECK(baselineTotals(editor) == Json::parse(R"({"square": 600, "loop": 150, "added": 0, "inlines": 200,
      "callsLeaf": 500, "recurses": 548, "callsWalk": 548, "direct": 450})"));
  Json lines = editor.lines();
  CHECK(lines["square"]["label"] == "30.0% total · 150 · −450 ms");
  CHECK(lines["square"]["change"] == "better");
  CHECK(lines["added"]["change"] == "worse");
  CHECK(lines["inlines"]["change"] == "same");
  CHECK(editor.ask("heatline/flameGraph")["root"]["change"] == -0.5);

  editor.ask("heatline/setView", {{"compareBy", "share"}});
  CHECK(editor.lines("label")["inlines"] == "41.0% total · 205 · +21.0 points");

  project.record({{{"square"}, 7}});
  editor.shows(7);
  CHECK(baselineTotals(editor)["square"] == 150);
  CHECK_FALSE(editor.ask("heatline/stopComparing").contains("baseline"));
  CHECK_FALSE(editor.lines()["square"].contains("baseline"));
}

TEST_CASE(
    "where the old text was never seen, untouched functions are compared by line and others as a whole") {
  Project project;
  keepAsBaseline(project.recorded());
  project.save("// Lines\n// above.\n" +
               replaced(Project::original, "  long sum = 0;", "  n /= 2;\n  long sum = 0;"));
  project.build();
  project.record({{{"square", "callsLeaf", "recurses", "callsWalk"}, 50}, {{"test"}, 2}});
  Editor editor(project);
  editor.shows(52);
  CHECK(says(editor.ask("heatline/compare")["baseline"], "perf.data.old"));

  Json totals = baselineTotals(editor);
  CHECK(totals["recurses"] == 548);
  CHECK(totals["direct"] == 450);
  CHECK(totals["test"] == 0);
  CHECK_FALSE(editor.lines()["square"].contains("change"));
  CHECK(says(editor.ask("textDocument/hover", editor.at("square")).dump(), "unknown in the baseline"));
  Json changes = editor.ask("heatline/changes");
  CHECK(changes["gains"][0]["label"] == "−900 ms  leaf (as a whole)");
  CHECK(changes["functionGains"][0]["label"] == "−900 ms  leaf");
  CHECK(editor.listed(changes["functionGains"]) == "leaf=50 walk=2");
  CHECK(editor.listed(changes["unmatched"]) == "leaf=950");
  CHECK(says(editor.status("ready")["problems"].dump(), "compared-by-function"));
}

TEST_CASE("namesakes in the flame graph are each compared with their own selves") {
  Project project;
  for (const std::string name : {"a", "b"})
    project.put(name + ".c",
                "static long work(long n) {\n  return n * 3;\n}\nlong (*" + name + ")(long) = work;\n");
  outputOf({"cc", "-g", "app.c", "a.c", "b.c", "-o", "app"}, {project.root});
  Binutils program(project.binary);
  for (const char* name : {"perf.data", "same.data"})
    project.put(name, recordingOf(program, {{{"a.c:2"}, 900}, {{"b.c:2"}, 300}}).bytes());
  Editor editor(project, Editor::drawing, {{"baseline", "same.data"}});
  editor.shows(1200);
  const Json frames = editor.ask("heatline/flameGraph")["root"]["children"];
  REQUIRE(frames.size() == 2);
  for (const Json& frame : frames) CHECK(frame.at("change") == 0);
}

TEST_CASE("the previous run is the previous recording of this profile") {
  Project project;
  project.build();
  project.record({{{"square"}, 400}}, "perf.data.old");
  project.record({{{"rare"}, 9}}, "other.data");
  project.record();
  Editor editor(project);
  editor.shows(1000);
  for (const char* path : {"other.data", "perf.data"}) editor.ask("heatline/load", {{"path", path}});
  CHECK(editor.ask("heatline/compare")["change"] == "+600 ms (+150.0%) against perf.data.old");

  // Its file is gone, and a time range still applies to both runs.
  project.record({{{"square"}, 300}});
  editor.shows(300);
  CHECK(editor.ask("heatline/setView", {{"filter", {{"from", 0.1}, {"to", 0.5}}}})["change"] ==
        "−200 ms (−50.0%) against the previous run");

  editor.ask("heatline/clear");
  editor.ask("heatline/load", {{"path", "perf.data"}});
  CHECK_FALSE(editor.status("ready").contains("baseline"));
}

TEST_CASE("a baseline whose binary is gone says so, and makes no line look slower") {
  Project project;
  keepAsBaseline(project.recorded());
  remove(project.root / "old-app");
  project.save("long more;\n" + Project::original);
  Editor editor(project.recorded());
  editor.shows(1000);
  const Json problem = editor.ask("heatline/compare")["problems"][0];
  CHECK(problem["code"] == "build-id-mismatch");
  CHECK(says(problem["message"], "In the baseline: "));
  CHECK(editor.listed(editor.ask("heatline/changes")["losses"]) == "");
  CHECK_FALSE(editor.lines()["square"].contains("change"));
  CHECK_FALSE(editor.ask("heatline/flameGraph")["root"]["children"][0].contains("change"));
}

TEST_CASE("what the runs drift by is no change, unless an edit can have caused it") {
  Project project;
  project.build();
  const auto record = [&](size_t inLeaf, size_t inWalk, size_t inIdle) {
    project.record(
        {{{"square", "direct"}, inLeaf}, {{"test", "callsWalk"}, inWalk}, {{"rare", "callsIdle"}, inIdle}});
    return static_cast<int>(inLeaf + inWalk + inIdle);
  };
  const int samples = record(3000, 3000, 3000);
  Editor editor(project);
  editor.shows(samples);
  const auto gains = [&] { return editor.listed(editor.ask("heatline/changes")["gains"]); };

  SUBCASE("the same program") {
    editor.shows(record(2100, 1800, 600));
    CHECK(editor.ask("heatline/compare")["problems"][0]["code"] == "runs-drift");
    CHECK(gains() == "rare=600");
    editor.configure({{"drift", 10}});
    editor.ask("heatline/compare");
    CHECK(gains() == "rare=600 test=1800 square=2100");
  }
  SUBCASE("the same program, where a caller has a part in a real change") {
    project.record({{{"square", "direct"}, 3000}, {{"loop", "direct"}, 3000}});
    editor.shows(6000);
    project.record({{{"square", "direct"}, 600}, {{"loop", "direct"}, 3000}});
    editor.shows(3600);
    CHECK_FALSE(says(editor.ask("heatline/compare")["problems"].dump(), "runs-drift"));
    CHECK(editor.lines("change")["direct"] == "better");
  }
  SUBCASE("an edited function") {
    editor.save(replaced(editor.text, "i++)", "i += 2)"));
    project.build();
    editor.shows(record(2100, 3000, 3000));
    CHECK_FALSE(says(editor.ask("heatline/compare")["problems"].dump(), "runs-drift"));
    CHECK(gains() == "square=2100");
  }
  SUBCASE("other flags or constants") {
    editor.save("long more;\n" + editor.text);
    project.build();
    editor.shows(record(2100, 2000, 3000));
    editor.ask("heatline/compare");
    CHECK(gains() == "test=2000 square=2100");
  }
}

TEST_CASE("an event is the same whatever precision perf chose for it") {
  Project project;
  project.recorded().put("precise.data", PerfWriter().event({"cpu-clock:pppH"}).sample({0x1000}).bytes());
  Editor editor(project);
  editor.shows(1000);
  CHECK(says(editor.ask("heatline/compare", {{"path", "precise.data"}})["baseline"], "precise.data"));
  editor.ask("heatline/stopComparing");
  CHECK(editor.ask("heatline/load", {{"paths", {"perf.data", "precise.data"}}})["selected"]["samples"] ==
        1001);
  CHECK(says(editor.status("ready")["summary"], "1,001 samples in 2 profiles"));
}

TEST_CASE("profiles of different events are not compared") {
  Project project;
  project.recorded().put(
      "cycles.data",
      PerfWriter().event({"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}).sample({0x1000}).bytes());
  Editor editor(project);
  const Json before = editor.shows(1000);
  CHECK(says(editor.refusal("heatline/compare", {{"path", "cycles.data"}})["message"],
             "counts cycles and cannot be compared with a profile of cpu-clock"));
  CHECK(editor.status("ready") == before);

  editor.ask("heatline/clear");
  editor.ask("heatline/load", {{"path", "perf.data"}});
  CHECK(says(editor.refusal("heatline/compare")["message"], "no previous run"));
}

}  // namespace heatline::test
