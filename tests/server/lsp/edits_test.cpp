#include <doctest/doctest.h>

#include <random>
#include <set>

#include "protocol/uri.h"
#include "tests/server/lsp/editor.h"
#include "tests/support/programs.h"

namespace heatline::test {
namespace {

Json usualTotalsWithout(const char* marker) {
  Json totals = Project::usualTotals;
  totals.erase(marker);
  return totals;
}

std::string withoutIndentation(const std::string& line) {
  return line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
}

/// Returns whether it has moved lines past others.
bool editAtRandom(std::vector<std::string>& lines, std::mt19937& random) {
  const auto any = [&] { return lines.begin() + static_cast<ptrdiff_t>(random() % lines.size()); };
  const auto here = any(), there = any();
  const std::vector<std::string> block(std::min(here, there), std::max(here, there));
  switch (random() % 7) {
  case 0: lines.insert(here, "// new " + std::to_string(random())); break;
  case 1: lines.insert(here, std::string(*there)); break;
  case 2: lines.insert(any(), block.begin(), block.end()); break;
  case 3: lines.erase(here); break;
  case 4: std::iter_swap(here, there); return true;
  case 5: *here = std::string(random() % 4, '\t') + withoutIndentation(*here); break;
  default: *here += "x";
  }
  return false;
}

}  // namespace

TEST_CASE("counts follow edits, and come back with undo") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  editor.edit("// one 🔥\n// two\n" + replaced(editor.text, "  sum += scale", "  n++;\n  sum += scale"));
  CHECK(editor.counts() == Project::usualTotals);
  Json pushed = editor.heard("heatline/publishAnnotations",
                             [&](Json& params) { return params["version"] == editor.version; });
  CHECK(pushed == editor.ask("heatline/annotations", editor.document()));

  const std::string before = editor.text;
  editor.edit(replaced(before, "i * i", "i + i"));
  CHECK(editor.counts() == usualTotalsWithout("square"));
  CHECK(editor.ask("textDocument/hover", editor.at("square")).is_null());
  editor.edit(replaced(before, "  sink++; /*@rare*/\n", ""));
  CHECK(editor.counts() == usualTotalsWithout("rare"));

  std::string restyled;
  for (const std::string& line : linesIn(before)) restyled += "\t" + withoutIndentation(line) + "\r\n";
  editor.edit(restyled);
  CHECK(editor.counts() == Project::usualTotals);

  editor.notify("textDocument/didClose", editor.document());
  editor.text = Project::original;
  CHECK(editor.counts() == Project::usualTotals);
}

TEST_CASE("after any edits, each count is on a line with the text that it was recorded on") {
  Project project;
  project.build();
  // Each line has a count of its own, which tells it apart wherever it shows.
  const std::vector<std::string> original = linesIn(Project::original);
  std::string folded;
  for (size_t line = 1; line <= original.size(); ++line)
    folded += "f (app.c:" + std::to_string(line) + ") " + std::to_string(line) + "\n";
  project.put("all.folded", folded);
  Editor editor(project);
  editor.ask("heatline/load", {{"path", "all.folded"}});

  std::mt19937 random(5);
  for (int round = 0; round < 12; ++round) {
    std::vector<std::string> lines = original;
    for (int step = 0; step < 6; ++step) {
      const bool hasMoved = editAtRandom(lines, random);
      std::string text;
      for (const std::string& line : lines) text += line + "\n";
      random() % 4 == 0 ? editor.save(text) : editor.edit(text);
      INFO(text);
      const Json shown = editor.ask("heatline/annotations", editor.document())["lines"];
      if (step == 0 && !hasMoved) CHECK(shown.size() >= original.size() - 1);
      for (const Json& line : shown)
        REQUIRE(withoutIndentation(lines.at(line["line"])) ==
                withoutIndentation(original.at(line["self"]["samples"].get<size_t>() - 1)));
    }
    editor.edit(Project::original);
    CHECK(editor.ask("heatline/annotations", editor.document())["lines"].size() == original.size());
  }
}

TEST_CASE("the text that counts are placed from belongs to the binary") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  editor.save("\n\n\n" + editor.text);
  project.record({{{"square"}, 5}, {{"rare"}, 2}});
  editor.shows(7);
  CHECK(editor.counts() == Json{{"square", 5}, {"rare", 2}});

  project.build();
  editor.save("\n" + editor.text);
  project.record({{{"loop"}, 5}, {{"direct"}, 4}});
  editor.shows(9);
  CHECK(editor.counts() == Json{{"loop", 5}, {"direct", 4}});
}

TEST_CASE("a file that is open under two names has counts for each text") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  create_symlink(project.source, project.root / "link.c");
  const std::string link = protocol::uriOfPath((project.root / "link.c").native()),
                    other = "\n" + editor.text;
  editor.open(link, other);
  CHECK(editor.heard("heatline/publishAnnotations", [&](Json& pushed) {
    return pushed["uri"] == link;
  })["lines"][0]["line"] == lineOf(other, "loop"));
  CHECK(editor.counts() == Project::usualTotals);
  editor.edit("\n\n" + editor.text);
  editor.notify("textDocument/didClose", {{"textDocument", {{"uri", link}}}});
  CHECK(editor.list("heatline/hotLines", {{"limit", 1}}) == "square=600");
}

TEST_CASE("counts are where they were after a save and a restart") {
  Project project;
  project.recorded();
  const std::string edited =
      "// Top.\n" + replaced(Project::original, "  long sum = 0;", "  n /= 2;\n  long sum = 0;");
  bool usesCache = true;
  SUBCASE("with the cache") {}
  SUBCASE("and without it, those of the untouched functions") { usesCache = false; }
  {
    Editor editor(project, Editor::drawing, {{"cache", usesCache}});
    editor.shows(1000);
    editor.save(edited);
  }
  Editor editor(project, Editor::drawing, {{"cache", usesCache}});
  editor.shows(1000);
  Json expected = Project::usualTotals;
  for (const char* marker : {"square", "loop", "inlines"})
    if (!usesCache) expected.erase(marker);
  CHECK(editor.counts() == expected);
}

TEST_CASE("a function that changed unseen shows its total and why, and its counts only when asked to") {
  Project project;
  project.recorded().save(replaced(Project::original, "  return sum;", "  sum++;\n\n  return sum;"));
  Editor editor(project);
  CHECK(editor.shows(1000)["problems"][0]["code"] == "source-changed");

  Json annotations = editor.ask("heatline/annotations", editor.document());
  CHECK(annotations["stale"] == false);
  CHECK(editor.markerOn(annotations["functions"][0]["line"]) == "leaf");
  CHECK(annotations["functions"][0]["label"] ==
        "function: 95.0% total · 75.0% self · changed since the build");
  CHECK_FALSE(editor.counts().contains("square"));
  CHECK(editor.counts()["direct"] == 450);
  CHECK(says(editor.ask("textDocument/hover", editor.at("leaf")).dump(), "has changed since the build"));
  CHECK(editor.ask("heatline/callers", editor.at("square"))["title"] == "Callers of leaf");
  CHECK(says(editor.refusal("heatline/probes", {{"function", "leaf"}})["message"], "Build again"));
  for (const Json probes = editor.ask("heatline/probes", editor.at("test"));
       const Json& line : probes["lines"])
    CHECK(std::set<std::string>{"walk", "test", "callsLeaf", "recurses", "}"}.contains(
        editor.markerOn(line["line"])));

  editor.ask("heatline/setView", {{"showStale", true}});
  editor.edit("\n" + editor.text);
  CHECK(editor.counts() == Project::usualTotals);
  CHECK(editor.lines("stale")["square"] == true);
  CHECK_FALSE(editor.lines()["direct"].contains("stale"));
}

TEST_CASE("the compiled text may turn up after the load") {
  Project project;
  project.recorded().save(replaced(Project::original, "  long sum = 0;", "  n /= 2;\n  long sum = 0;"));
  SUBCASE("in place of another") {}
  bool isRemoved = false;
  SUBCASE("where there was none") { isRemoved = true; }
  Editor editor(project);
  if (isRemoved) remove(project.source);
  CHECK(says(editor.ask("heatline/load", {{"path", "perf.data"}})["problems"].dump(),
             isRemoved ? "source-missing" : "source-changed"));
  const Json before = editor.shows(1000)["revision"];
  editor.save(Project::original);
  editor.status([&](Json& status) {
    return status["revision"] != before && !says(status["problems"].dump(), "source-");
  });
  CHECK(editor.counts() == Project::usualTotals);
}

TEST_CASE("clang's checksum overrules the file's time" *
          doctest::skip(run({"clang-19", "--version"}).status != 0)) {
  Project project;
  project.build("clang-19");
  project.record({{{"square"}, 7}});
  const auto built = last_write_time(project.binary);
  for (const bool isChanged : {false, true}) {
    project.save(isChanged ? replaced(Project::original, "  for (", "  n--;\n  for (") : Project::original);
    last_write_time(project.source, built + std::chrono::hours(isChanged ? -1 : 1));
    Editor editor(project, Editor::drawing, {{"cache", false}});
    editor.shows(7);
    CHECK(says(editor.ask("heatline/annotations", editor.document())["staleReason"], "checksum") ==
          isChanged);
    CHECK(editor.counts() == (isChanged ? Json::object() : Json{{"square", 7}}));
  }
}

}  // namespace heatline::test
