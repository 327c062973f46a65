#include <doctest/doctest.h>

#include <random>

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

TEST_CASE("a file that changed unseen is stale, and shows counts only when asked to") {
  Project project;
  project.recorded().save(Project::original + "// more\n");
  last_write_time(project.source, last_write_time(project.root / "perf.data") + std::chrono::seconds(1));
  Editor editor(project);
  CHECK(editor.shows(1000)["problems"][0]["code"] == "source-changed");
  Json annotations = editor.ask("heatline/annotations", editor.document());
  CHECK(annotations["stale"] == true);
  CHECK(annotations["staleReason"] == "app.c was changed after the binary was built.");
  CHECK(annotations["lines"].empty());
  CHECK(annotations["functions"].empty());
  CHECK(editor.ask("heatline/nextHotLine").is_null());
  CHECK(says(editor.refusal("heatline/probes", {{"function", "leaf"}})["message"], "Build again"));

  editor.ask("heatline/setView", {{"showStale", true}});
  editor.edit("\n" + editor.text);
  CHECK(editor.counts() == Project::usualTotals);
  CHECK(editor.ask("heatline/annotations", editor.document())["stale"] == true);
}

TEST_CASE("clang's checksum overrules the file's time" *
          doctest::skip(run({"clang-19", "--version"}).status != 0)) {
  Project project;
  project.build("clang-19");
  project.record({{{"square"}, 7}});
  const auto built = last_write_time(project.binary);
  for (const bool isChanged : {false, true}) {
    project.save((isChanged ? "\n" : "") + Project::original);
    last_write_time(project.source, built + std::chrono::hours(isChanged ? -1 : 1));
    Editor editor(project);
    editor.shows(7);
    CHECK(says(editor.ask("heatline/annotations", editor.document())["staleReason"], "checksum") ==
          isChanged);
    CHECK(editor.counts() == (isChanged ? Json::object() : Json{{"square", 7}}));
  }
}

TEST_CASE("a file that was saved between compiling and linking is stale, although the binary is younger") {
  Project project;
  project.build();
  project.save("// One\n// more.\n" + Project::original);
  last_write_time(project.binary, std::filesystem::file_time_type::clock::now());
  project.record();
  last_write_time(project.root / "perf.data", std::filesystem::file_time_type::clock::now());
  Editor editor(project);
  editor.shows(1000);
  const Json annotations = editor.ask("heatline/annotations", editor.document());
  CHECK(says(annotations["staleReason"], "starts on another line"));
  CHECK(annotations["lines"].empty());
}

}  // namespace heatline::test
