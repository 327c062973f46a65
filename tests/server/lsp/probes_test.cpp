#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/lsp/editor.h"

namespace heatline::test {
namespace {

/// The markers of those probe lines that have one.
std::string probedMarkers(const Editor& editor, const Json& lines) {
  std::string markers;
  for (const Json& line : lines)
    if (const std::string marker = editor.markerOn(line["line"]); marker.find_first_of("};") == marker.npos)
      markers += marker + " ";
  return markers;
}

}  // namespace

TEST_CASE("a function's probes are found without a profile, by its name or by a position in it") {
  Project project;
  project.build();
  Editor editor(project);
  editor.edit("\n\n\n\n\n\n" + editor.text);
  Json lines = editor.ask("heatline/probes", {{"function", "walk"}})["lines"];
  CHECK(probedMarkers(editor, lines) == "walk test callsLeaf recurses ");
  CHECK(editor.ask("heatline/probes", editor.at("test"))["lines"] == lines);
  Json entry = lines[0]["sites"][0];
  CHECK(entry["kind"] == "entry");
  CHECK(entry["address"] == fmt::format("{:#x}", Binutils(project.binary).symbols().at("walk")));
  CHECK(lines[1]["sites"][0]["variables"][0]["name"] == "depth");
  CHECK(says(editor.refusal("heatline/probes", {{"function", "wolk"}})["message"], "the nearest: walk"));
}

TEST_CASE("clearing the profile closes the binaries that the profile and a probe search have opened") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  editor.ask("heatline/probes", {{"function", "walk"}});
  const auto isMapped = [&] { return says(contentOf("/proc/self/maps"), project.binary.string()); };
  CHECK(isMapped());
  editor.ask("heatline/clear");
  // The worker takes its jobs in order, so this answer comes after the binaries are closed.
  editor.refusal("heatline/load", {{"path", "none.data"}});
  CHECK_FALSE(isMapped());
}

TEST_CASE("probe marks come with the first build, follow edits and rebuilds, and go when switched off") {
  Project project;
  Editor editor(project);
  const auto marks = [&] {
    return probedMarkers(editor, editor.heard("heatline/publishProbes", [&](Json& pushed) {
      return pushed["version"] == editor.version && !pushed["lines"].empty();
    })["lines"]);
  };
  editor.ask("heatline/setView", {{"probes", true}});
  CHECK(editor.heard("heatline/publishProbes")["lines"].empty());
  project.build();
  const std::string all = marks();
  CHECK(all.ends_with("leafReturn walk test callsLeaf recurses idle rare main callsWalk direct callsIdle "));

  editor.save("\n\n" + replaced(editor.text, "sink++", "sink--"));
  CHECK(marks() == replaced(all, "rare ", ""));
  project.build();
  while (marks() != all) {
  }

  editor.allHeard("heatline/publishProbes");
  editor.ask("heatline/setView", {{"probes", false}});
  CHECK(editor.heard("heatline/publishProbes")["lines"].empty());
}

TEST_CASE("code actions give a line's probe commands, when the user asks for them") {
  Project project;
  project.build();
  Editor editor(project), plain(project, Editor::plain);
  editor.edit("\n" + editor.text);
  Json actions = editor.ask("textDocument/codeAction", editor.at("rare"));
  REQUIRE(actions.size() == 5);
  CHECK(actions[0]["command"]["command"] == "heatline.countRuns");
  CHECK(actions[1]["command"]["arguments"][0]["wholeFunction"] == true);
  // The command reads the file on disk, which lacks the new first line.
  const Json counting = editor.ask("heatline/recordCommand",
                                   {{"command", "./app"}, {"probe", actions[0]["command"]["arguments"][0]}});
  CHECK(says(counting["arguments"].dump(), fmt::format("app.c:{}\"", lineOf(project.compiled, "rare") + 1)));
  actions.erase(actions.begin(), actions.begin() + 2);
  CHECK(actions[1]["title"] == "Copy bpftrace one-liner for this line");
  CHECK(actions[0]["command"]["command"] == "heatline.copy");
  const uint64_t address =
      Binutils(project.binary).addressOf(fmt::format("app.c:{}", lineOf(project.compiled, "rare") + 1));
  CHECK(says(actions[1]["command"]["arguments"][0], fmt::format(":{:#x} ", address)));
  CHECK(says(plain.ask("textDocument/codeAction", plain.at("rare"))[1]["title"], "Show bpftrace"));

  for (const Json& params : {editor.at("global"), editor.at("rare", {{"context", {{"triggerKind", 2}}}}),
                             editor.at("rare", {{"context", {{"only", {"quickfix"}}}}})})
    CHECK(editor.ask("textDocument/codeAction", params).empty());
}

}  // namespace heatline::test
