#include <doctest/doctest.h>

#include "tests/server/lsp/editor.h"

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
  Json changes = editor.ask("heatline/changes");
  CHECK(editor.listed(changes["gains"]) == "square=150 loop=38");
  CHECK(says(changes["gains"][0]["label"], "−450 ms  "));
  CHECK(editor.listed(changes["losses"]) == "added=60");
  CHECK(editor.listed(changes["unmatched"]) == "idle=2");
  CHECK(baselineTotals(editor) == Json::parse(R"({"square": 600, "loop": 150, "added": 0, "inlines": 200,
      "callsLeaf": 500, "recurses": 548, "callsWalk": 548, "direct": 450})"));
  Json lines = editor.lines();
  CHECK(lines["square"]["label"] == "30.0% · 150 · −450 ms");
  CHECK(lines["square"]["change"] == "better");
  CHECK(lines["added"]["change"] == "worse");
  CHECK(lines["inlines"]["change"] == "same");
  CHECK(editor.ask("heatline/flameGraph")["root"]["change"] == -0.5);

  editor.ask("heatline/setView", {{"compareBy", "share"}});
  CHECK(editor.lines("label")["inlines"] == "41.0% · 205 · +21.0 points");

  project.record({{{"square"}, 7}});
  editor.shows(7);
  CHECK(baselineTotals(editor)["square"] == 150);
  CHECK_FALSE(editor.ask("heatline/stopComparing").contains("baseline"));
  CHECK_FALSE(editor.lines()["square"].contains("baseline"));
}

TEST_CASE("where the old text was never seen, lines are matched by function and distance") {
  Project project;
  keepAsBaseline(project.recorded());
  const std::string& text = Project::original;
  const size_t loop = text.find("  for (long"), end = text.find("}\n\nlong walk");
  std::string now = "// Lines\n// above.\n" + text;
  SUBCASE("in functions that have only moved") {}
  SUBCASE("and never into the next function") {
    now = replaced(now, text.substr(loop, end - loop + 3), "  return sum; }\n");
  }
  const bool hasShrunk = now.find("/*@square*/") == now.npos;
  project.save(now);
  project.build();
  project.record({{{"zero", "callsLeaf", "recurses", "callsWalk"}, 5}, {{"test"}, 2}});

  Editor editor(project);
  editor.shows(7);
  CHECK(says(editor.ask("heatline/compare")["baseline"], "perf.data.old"));
  Json totals = baselineTotals(editor);
  CHECK(totals["recurses"] == 548);
  CHECK(totals["direct"] == 450);
  CHECK(totals["test"] == 0);
  CHECK(totals[hasShrunk ? "walk" : "square"] == (hasShrunk ? Json() : Json(600)));
  CHECK(editor.listed(editor.ask("heatline/changes")["unmatched"]) ==
        (hasShrunk ? "leaf=800 idle=2" : "idle=2"));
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
