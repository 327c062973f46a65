#include <doctest/doctest.h>

#include <set>
#include <thread>

#include "tests/server/lsp/editor.h"
#include "tests/support/programs.h"

namespace heatline::test {
namespace {

/// The markers of the lines in app.c that the row belongs to.
std::string markersOfRow(const Editor& editor, const Json& assembly, const Json& row) {
  std::string markers;
  for (const Json& index : row["places"])
    if (const Json& place = assembly["places"].at(index.get<size_t>()); place["uri"] == editor.uri)
      markers += editor.markerOn(place["line"]);
  return markers;
}

std::string hottestMarkers(const Editor& editor, const Json& assembly) {
  return markersOfRow(editor, assembly, assembly["rows"].at(assembly["hottest"].get<size_t>()));
}

}  // namespace

TEST_CASE("the assembly's rows have objdump's addresses, and lines in today's text") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  const Json assembly = editor.ask("heatline/assembly", editor.at("square"));
  const std::string objdump = outputOf({"objdump", "--disassemble=leaf", project.binary});
  size_t jumps = 0;
  for (const Json& row : assembly["rows"]) {
    const std::string text = row["text"];
    if (text.starts_with('#')) continue;
    const std::string address = text.substr(15, text.find(' ', 15) - 15);
    CHECK(says(objdump, " " + address + ":\t"));
    if (says(text, "scale.h:2")) CHECK(markersOfRow(editor, assembly, row) == "inlines");
    if (!row.contains("jump")) continue;
    const std::string target = assembly["rows"].at(row["jump"].get<size_t>())["text"];
    ++jumps;
    if (says(text, "0x")) CHECK(says(text, "0x" + target.substr(15, address.size())));
  }
  CHECK(jumps >= 2);
  CHECK(hottestMarkers(editor, assembly) == "square");

  const Json again{{"copy", assembly["copies"].at(0)["copy"]}};
  editor.edit("\n\n" + editor.text);
  CHECK(hottestMarkers(editor, editor.ask("heatline/assembly", again)) == "square");
  editor.edit(replaced(editor.text, "i * i", "i * 3"));
  CHECK(hottestMarkers(editor, editor.ask("heatline/assembly", again)).empty());

  editor.save(replaced(editor.text, "long leaf", "int moved(void) { return 1; }\nlong leaf"));
  project.build();
  project.record({{{"zero"}, 300}});
  editor.shows(300);
  CHECK(hottestMarkers(editor, editor.ask("heatline/assembly", again)) == "zero");
  project.record({{{"rare"}, 200}});
  editor.shows(200);
  CHECK(says(editor.refusal("heatline/assembly", again)["message"], "no samples"));
}

TEST_CASE("a loop's head has the cost of its body, through edits and filters") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  // The samples on the head itself are at its first instruction, which comes before the loop.
  CHECK(editor.list("heatline/hotLoops") == "loop=600");
  const auto loops = [&] { return editor.ask("heatline/annotations", editor.document())["loops"]; };
  editor.edit("\n" + editor.text);
  REQUIRE(loops().size() == 1);
  CHECK(editor.markerOn(loops()[0]["line"]) == "loop");
  CHECK(says(loops()[0]["label"], "loop: 60.0% total"));
  CHECK(
      says(editor.ask("textDocument/hover", editor.at("square"))["contents"]["value"], "In the loop at app"));

  editor.ask("heatline/setView", {{"filter", {{"tid", testPid + 1}}}});
  CHECK(editor.list("heatline/hotLoops") == "loop=100");
  editor.edit(replaced(editor.text, "i < n", "i <= n"));
  CHECK(loops().empty());
}

TEST_CASE("hovers have the compiler's remarks on hot lines only") {
  Project project;
  project.build();
  const auto remark = [&](const std::string& marker, const std::string& message) {
    return "--- !Missed\nPass: inline\nDebugLoc: { File: app.c, Line: " +
           std::to_string(lineOf(project.compiled, marker) + 1) + ", Column: 1 }\nArgs:\n  - String: '" +
           message + "'\n...\n";
  };
  project.put("app.opt.yaml", remark("loop", "loop not vectorized") +
                                  remark("direct", "[leaf](x) not inlined") +
                                  remark("callsIdle", "idle not inlined"));
  last_write_time(project.root / "app.opt.yaml", last_write_time(project.binary));
  project.record();
  Editor editor(project, Editor::drawing, {{"minPercent", 1}});
  editor.shows(1000);
  const auto hover = [&](const std::string& marker) {
    return editor.ask("textDocument/hover", editor.at(marker))["contents"]["value"].get<std::string>();
  };
  // Nothing announces that the records have been read.
  for (int tries = 0; tries < 6000 && !says(hover("direct"), "not inlined"); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK(says(hover("direct"), "not inlined"));
  CHECK_FALSE(says(hover("direct"), "[leaf](x)"));
  CHECK(says(hover("loop"), "not vectorized"));
  CHECK(says(hover("square"), "not vectorized"));
  CHECK_FALSE(says(hover("callsIdle"), "not inlined"));
}

}  // namespace heatline::test
