#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/lsp/editor.h"

namespace heatline::test {
namespace {

/// "name=milliseconds(children)".
std::string flameText(const Json& flame) {
  std::string children;
  for (const Json& child : flame["children"]) children += (children.empty() ? "" : " ") + flameText(child);
  return fmt::format("{}={}{}", flame["name"].get<std::string>(), flame["value"].get<int64_t>() / 1'000'000,
                     children.empty() ? "" : "(" + children + ")");
}

}  // namespace

TEST_CASE("hot lists charge the user's own code, unless everything is wanted") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  CHECK(editor.list("heatline/hotLines") == "square=600 inlines=200 loop=150 recurses=48 rare=2");
  CHECK(editor.list("heatline/hotLines", {{"everything", true}, {"limit", 2}}) ==
        "square=600 return x * 31 + 7; /*@scale*/=200");
  CHECK(editor.list("heatline/hotFunctions") == "leaf=950 walk=48 idle=2");
  CHECK(editor.list("heatline/hotFunctions", {{"everything", true}}) == "leaf=750 scale=200 walk=48 idle=2");

  const auto next = [&](const Json& params) {
    return editor.markerOn(editor.ask("heatline/nextHotLine", params)["line"]);
  };
  CHECK(next(editor.at("global")) == "square");
  CHECK(next(editor.at("inlines")) == "loop");
  CHECK(next(editor.at("rare")) == "square");
  CHECK(next(editor.at("square", {{"backwards", true}})) == "rare");

  editor.edit(replaced(editor.text, "i * i", "i"));
  CHECK(next(editor.at("global")) == "inlines");
  Json hottest = editor.ask("heatline/hotLines")["items"][0];
  CHECK_FALSE(hottest.contains("line"));
  CHECK(hottest["share"] == 0.6);
  CHECK(says(hottest["label"], "60.0%  sum += i * i;"));
  CHECK(says(hottest["detail"], "(changed)"));
}

TEST_CASE("callers and callees count a sample once, however deep the recursion") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  CHECK(editor.list("heatline/callers", editor.at("square")) == "callsLeaf=500 direct=100");
  CHECK(editor.list("heatline/callers", {{"function", "walk"}}) == "callsWalk=548 recurses=500");
  for (const char* marker : {"leaf", "zero", "leafReturn"})
    CHECK(editor.list("heatline/callers", editor.at(marker)) == "callsLeaf=500 direct=450");
  CHECK(editor.refusal("heatline/callers", editor.at("global"))["code"] == -32803);
  CHECK(says(editor.refusal("heatline/callers", {{"function", "nothing"}})["message"], "nothing"));

  const Json walk = editor.ask("heatline/callers", editor.at("square"))["items"][0]["function"];
  const auto above = [&](size_t depth) {
    return editor.list("heatline/callers", editor.at("square", {{"path", std::vector(depth, walk)}}));
  };
  CHECK(above(2) == "recurses=500");
  CHECK(above(3) == "callsWalk=500");

  Json callees = editor.ask("heatline/callees", editor.at("leaf"));
  CHECK(callees["title"] == "Callees of leaf");
  CHECK(editor.listed(callees["items"]) == "scale=200");
  CHECK(callees["items"][0]["inlined"] == true);

  const auto hottestCallee = [&](const char* marker) {
    Json item = editor.ask("heatline/hottestCallee", editor.at(marker));
    return item.is_null() ? "none" : editor.markerOn(item["line"]);
  };
  CHECK(hottestCallee("callsWalk") == "recurses");
  CHECK(hottestCallee("recurses") == "callsLeaf");
  CHECK(hottestCallee("callsLeaf") == "square");
  CHECK(hottestCallee("square") == "none");
}

TEST_CASE("following the hottest path tells of a recursion, and finds the way out of it") {
  Project project;
  project.build();
  Editor editor(project);
  const auto follow = [&](const std::vector<std::string>& places, const char* marker) {
    project.record({{places, 100}}, "other.data");
    editor.ask("heatline/load", {{"path", "other.data"}});
    Json item = editor.ask("heatline/hottestCallee", editor.at(marker));
    return editor.markerOn(item["line"]) + (item.value("recursive", false) ? "*" : "");
  };
  CHECK(follow({"square", "callsLeaf", "recurses", "recurses", "callsWalk"}, "callsWalk") == "recurses");
  CHECK(follow({"square", "callsLeaf", "recurses", "recurses", "callsWalk"}, "recurses") == "callsLeaf*");
  CHECK(follow({"recurses", "recurses", "callsWalk"}, "recurses") == "recurses*");
  // In these stacks leaf and walk call each other.
  CHECK(follow({"test", "inlines", "callsLeaf", "inlines", "callsLeaf", "callsWalk"}, "inlines") == "test*");
}

TEST_CASE("the flame graph has every path, from either end") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  Json root = editor.ask("heatline/flameGraph")["root"];
  CHECK(flameText(root) ==
        "all=1000(main=1000(idle=2 leaf=450(scale=200) walk=548(walk=500(walk=500(leaf=500)))))");
  Json idle = root["children"][0]["children"][0];
  CHECK(editor.markerOn(idle["line"]) == "rare");
  CHECK(idle["title"] == "idle: 0.2%, 2.00 ms, 2 samples");
  CHECK(flameText(editor.ask("heatline/flameGraph", {{"inverted", true}})["root"]) ==
        "all=1000(idle=2(main=2) leaf=750(main=250 walk=500(walk=500(walk=500(main=500)))) "
        "scale=200(leaf=200(main=200)) walk=48(main=48))");
}

TEST_CASE("every view follows the filter, and the status names it") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  std::string labels;
  const Json choices = editor.ask("heatline/filters")["items"];
  for (const Json& choice : choices) labels += choice["label"].get<std::string>() + "; ";
  CHECK(labels == "command app; process 100 app; thread 100 app; thread 101 app; ");

  const Json walk = editor.ask("heatline/callers", editor.at("walk"))["function"];
  const auto filtered = [&](const Json& filter) {
    return editor.ask("heatline/setView", {{"filter", filter}})["summary"];
  };
  CHECK(says(filtered(choices.back()["filter"]), "100 of 1,000 samples (thread 101)"));
  CHECK(editor.lines("label") == Json{{"square", "100% total · 100"}, {"direct", "100% total · 100"}});
  CHECK(flameText(editor.ask("heatline/flameGraph")["root"]) == "all=100(main=100(leaf=100))");
  CHECK(says(filtered({{"function", walk}}), "548 of 1,000 samples (through walk)"));
  CHECK(editor.list("heatline/hotLines") == "square=500 recurses=48");
  filtered({{"from", 0.5895}, {"to", 0.6195}});
  CHECK(editor.counts("self") == Json{{"square", 10}, {"loop", 20}});
  filtered({{"command", "other"}});
  CHECK(editor.lines().empty());

  filtered({{"tid", testPid + 1}, {"command", "app"}});
  project.record({{{"loop"}, 7}});
  CHECK(editor.shows(7)["view"]["filter"] == Json{{"command", "app"}});
}

TEST_CASE("an address leads to its inline frames in today's text, and is explained") {
  Project project;
  Editor editor(project.recorded());
  editor.shows(1000);
  editor.edit("\n\n" + editor.text);
  const uint64_t address = Binutils(project.binary).addressOf("scale.h:2");
  for (const Json& params : {Json{{"address", fmt::format("{:#x}", address)}, {"binary", "app"}},
                             Json{{"address", fmt::format("{:x}", 0x5555'5555'0000 + address)}}}) {
    Json frames = editor.ask("heatline/resolve", params)["frames"];
    REQUIRE(frames.size() == 2);
    CHECK(frames[0]["function"] == "scale");
    CHECK(says(frames[0]["uri"], "/outside/scale.h"));
    CHECK(editor.markerOn(frames[1]["line"]) == "inlines");
    CHECK(says(editor.ask("heatline/explain", params)["text"], fmt::format("{:#x}", address)));
  }
  CHECK(editor.refusal("heatline/resolve", {{"address", "?"}})["code"] == -32803);
  CHECK(says(editor.ask("heatline/explain")["text"], Binutils(project.binary).buildId()));
}

}  // namespace heatline::test
