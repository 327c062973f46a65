#include <doctest/doctest.h>
#include <fmt/core.h>

#include <set>
#include <sstream>

#include "tests/server/lsp/editor.h"
#include "tests/support/programs.h"

namespace heatline::test {
namespace {

using Names = std::set<std::string>;

Names namesIn(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

/// The methods, commands and settings that the server's source has.
Names namesInSource() {
  Names names;
  for (const std::string& match :
       linesIn(outputOf({"grep", "-rhoE", R"("heatline[/.]\w+"|"\w+", (true|false),)",
                         HEATLINE_SOURCE_DIR "/server/lsp"})))
    names.insert(match.substr(1, match.rfind('"') - 1));
  return names;
}

/// Adds each member as "parent.name".
void addMembers(const Json& json, const std::string& parent, Names& members) {
  if (!json.is_structured()) return;
  for (const auto& member : json.items()) {
    if (json.is_object()) members.insert(parent + "." + member.key());
    addMembers(member.value(), json.is_object() ? member.key() : parent, members);
  }
}

}  // namespace

TEST_CASE("every method, command and setting is in docs/protocol.md") {
  const std::string manual = contentOf(HEATLINE_SOURCE_DIR "/docs/protocol.md");
  for (const std::string& name : namesInSource()) CHECK_MESSAGE(says(manual, "`" + name + "`"), name);
}

TEST_CASE("released methods, commands and settings stay") {
  const Names present = namesInSource();
  for (const std::string& name : namesIn(R"(
      heatline/annotations heatline/callees heatline/callers heatline/changes heatline/clear heatline/compare
      heatline/explain heatline/filters heatline/flameGraph heatline/hotFunctions heatline/hotLines
      heatline/hottestCallee heatline/load heatline/nextHotLine heatline/probes heatline/profiles
      heatline/publishAnnotations heatline/publishProbes heatline/recordCommand heatline/resolve
      heatline/setView heatline/status heatline/stopComparing
      heatline.compare heatline.copy heatline.cycleMetric heatline.goToAddress heatline.load
      heatline.nextHotLine heatline.previousHotLine heatline.problems heatline.stopComparing heatline.toggle
      baseline binaries compareBy debugDirs debuginfod diagnostics drift event kallsyms metric minPercent
      profile relativeTo showStale sourceMap sysroot)"))
    CHECK_MESSAGE(present.contains(name), name);
}

TEST_CASE("released result fields stay") {
  Project project;
  project.recorded().record({{{"rare"}, 300}}, "old.data");
  Editor editor(project);
  const auto pin = [&](const std::string& method, const Json& params, const std::string& released) {
    Names present;
    addMembers(editor.ask("heatline/" + method, params), "", present);
    for (const std::string& member : namesIn(released))
      CHECK_MESSAGE(present.contains(member), method, " lacks ", member);
  };
  const std::string items =
      "items.label items.detail items.uri items.line items.count items.share items.function count.samples "
      "count.weight ";
  pin("load", {{"path", "perf.data"}},
      ".format .event .problems events.name events.unit events.samples events.weight objects.path "
      "objects.samples objects.weight objects.unresolved");
  pin("setView", {{"filter", {{"command", "absent"}}}},
      "problems.code problems.message problems.cause problems.remedy");
  editor.ask("heatline/setView", {{"filter", Json::object()}});
  pin("compare", {{"path", "old.data"}},
      ".state .summary .revision .profile .baseline .change .events view.enabled view.probes view.event "
      "view.metric "
      "view.relativeTo view.compareBy view.minPercent view.showStale view.filter .problems");
  pin("annotations", editor.document(),
      ".uri .version .stale lines.line lines.self lines.withInlined lines.total lines.label lines.heat "
      "lines.change baseline.self baseline.withInlined baseline.total functions.line functions.name "
      "functions.function functions.self functions.total functions.label");
  pin("profiles", {}, "items.path items.label items.detail");
  pin("filters", {}, "items.label items.detail filter.command filter.pid filter.tid");
  pin("hotLines", {}, items);
  pin("callees", editor.at("leaf"), items + "items.inlined .title .function");
  pin("changes", {}, "gains.label losses.label .unmatched");
  pin("flameGraph", {},
      ".title root.name root.value root.title children.uri children.line children.function children.inlined "
      "children.change children.children");
  pin("resolve", {{"address", fmt::format("app+{:#x}", Binutils(project.binary).symbols().at("walk"))}},
      ".frames frames.function frames.label frames.uri frames.line candidates.label candidates.object "
      "candidates.address candidates.count candidates.frames");
  pin("explain", {}, ".text");
  pin("probes", {{"function", "leaf"}},
      "lines.uri lines.line lines.label sites.object sites.address sites.offset sites.function sites.kind "
      "sites.sharedWith variables.name variables.type variables.parameter commands.tool commands.label "
      "commands.text");
  pin("recordCommand", {{"command", "./app"}}, ".commandLine .cwd");
}

}  // namespace heatline::test
