#include <doctest/doctest.h>

#include <regex>
#include <set>

#include "resolver/core/problem.h"
#include "tests/server/cli/program.h"
#include "tests/support/binutils.h"

namespace heatline::test {
namespace {

/// 60 samples in the inlined store, 30 in the loop on another thread, and 10 in main.
struct Recorded {
  Recorded() {
    Binutils binary(ledger("gcc"));
    const std::string main = ledgerPlace("main");
    folder.write("perf.data", recordingOf(binary, {{{ledgerPlace("doubledStore"), main}, 60},
                                                   {{ledgerPlace("depositLoop"), main}, 30, testPid + 1},
                                                   {{main}, 10}})
                                  .bytes());
  }

  Json operator()(const std::vector<std::string>& arguments) const {
    return heatlineJson(arguments, {.folder = folder.path()});
  }

  Scratch folder;
};

/// Each line's self, withInlined and total.
using LineSums = std::map<std::string, std::array<int64_t, 3>>;

LineSums sumsIn(const Json& report, const char* field = "samples") {
  LineSums sums;
  for (const Json& row : report["lines"])
    sums[placeOfRow(row)] = {row["self"][field], row["withInlined"][field], row["total"][field]};
  return sums;
}

void addFieldPaths(const Json& json, const std::string& path, std::set<std::string>& paths) {
  paths.insert(path);
  if (!json.is_structured()) return;
  for (const auto& member : json.items())
    addFieldPaths(member.value(), json.is_array() ? path : path + "." + member.key(), paths);
}

std::set<std::string> matchesIn(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression), std::sregex_token_iterator()};
}

std::string manualPage(const std::string& name) {
  return contentOf(std::filesystem::path(PROJECT_FOLDER) / "docs" / name);
}

}  // namespace

TEST_CASE("a report has the three sums of each line, under each filter") {
  const Recorded recorded;
  const std::string store = ledgerPlace("doubledStore"), call = ledgerPlace("depositCall"),
                    loop = ledgerPlace("depositLoop"), main = ledgerPlace("main");
  CHECK(sumsIn(recorded({"report"})) ==
        LineSums{{store, {60, 60, 60}}, {call, {0, 60, 60}}, {loop, {30, 30, 30}}, {main, {10, 10, 100}}});
  CHECK(sumsIn(recorded({"report", "--tid", std::to_string(testPid + 1)})) ==
        LineSums{{loop, {30, 30, 30}}, {main, {0, 0, 30}}});
  CHECK(sumsIn(recorded({"report", "--through", "doubled"})) ==
        LineSums{{store, {60, 60, 60}}, {call, {0, 60, 60}}, {main, {0, 0, 60}}});
  // A sample every millisecond, in the order of the stacks.
  CHECK(sumsIn(recorded({"report", "--from", "0.0845"})) ==
        LineSums{{loop, {5, 5, 5}}, {main, {10, 10, 15}}});
  CHECK(recorded({"report", "--comm", "another"})["lines"].empty());
  CHECK(sumsIn(recorded({"report", "perf.data", "perf.data"})).at(main) ==
        std::array<int64_t, 3>{20, 20, 200});
}

TEST_CASE("a baseline whose stacks were taken another way is compared, with a warning") {
  const Recorded recorded;
  const auto codes = [&](const char* baseline) {
    return matchesIn(recorded({"report", "--baseline", baseline})["problems"].dump(), "unlike-baseline");
  };
  PerfEvent flat;
  flat.fields &= ~uint64_t{PERF_SAMPLE_CALLCHAIN};
  recorded.folder.write("flat.data", PerfWriter().event(flat).sample({0x1000}).bytes());
  CHECK(codes("flat.data").size() == 1);
  CHECK(codes("perf.data").empty());
}

TEST_CASE("an export gives the same sums without the binary") {
  const Recorded recorded;
  for (const char* name : {"out.pb.gz", "out.folded"}) {
    CAPTURE(name);
    REQUIRE(runHeatline({"export", "-o", name}, {.folder = recorded.folder.path()}).status == 0);
    for (const char* field : {"samples", "weight"})
      CHECK(sumsIn(recorded({"report", name}), field) == sumsIn(recorded({"report"}), field));
  }
}

TEST_CASE("the released JSON fields are all still there") {
  const Recorded recorded;
  const std::map<std::vector<std::string>, std::string> released{
      {{"report", "--baseline", "perf.data"},
       ".format .event .selected.samples .events.name .events.unit .events.samples .events.weight "
       ".objects.path "
       ".objects.samples .objects.weight .objects.unresolved .lines.file .lines.line .lines.self.samples "
       ".lines.self.weight .lines.withInlined .lines.total .lines.own .lines.change .lines.baseline.self "
       ".lines.baseline.withInlined .lines.baseline.total .functions.name .functions.file .functions.line "
       ".functions.self .functions.total .baseline.selected .baseline.unmatched .problems"},
      {{"report", "--to", "0.001"}, ".problems.code .problems.message .problems.cause .problems.remedy"},
      {{"annotate", "ledger.cpp"},
       ".file .stale .lines.line .lines.self .lines.withInlined .lines.total .lines.label .lines.heat "
       ".functions.line "
       ".functions.name .functions.function .functions.label .functions.self .functions.total .problems"},
      {{"callers", "deposit"},
       ".subject .callers.name .callers.count .callers.inlined .callers.file .callers.line .callees.name "
       ".hottestPath.name"},
      {{"resolve", "main"},
       ".input .address .object .count .pids .frames.function .frames.file .frames.line .frames.column"},
      {{"resolve", "0x1"}, ".reason .message"},
      {{"probes", "deposit"},
       ".problems .lines.file .lines.line .lines.functions .lines.commands.tool .lines.commands.label "
       ".lines.commands.text "
       ".lines.sites.object .lines.sites.address .lines.sites.offset .lines.sites.function .lines.sites.kind "
       ".lines.sites.sharedWith.file .lines.sites.sharedWith.line .lines.sites.variables.name "
       ".lines.sites.variables.type .lines.sites.variables.parameter"}};
  for (const auto& [arguments, fields] : released) {
    std::set<std::string> present;
    addFieldPaths(recorded(arguments), "", present);
    for (const std::string& field : matchesIn(fields, "\\S+"))
      CHECK_MESSAGE(present.contains(field), arguments.front(), field);
  }
}

TEST_CASE("the released flags are all still there, and each flag is in the manual") {
  const std::string finding =
      " --binary --sysroot --debug-dir --source-map --kallsyms --debuginfod -v --verbose -j --threads"
      " --event --pid --tid --comm --from --to --through";
  const std::string showing = finding + " --json --color --show-stale --limit";
  const std::map<std::string, std::string> released{
      {"report", "--baseline --compare-by" + showing},
      {"annotate", "--profile -C --context --baseline --compare-by" + showing},
      {"callers", "--profile --depth" + showing},
      {"resolve", "--profile" + showing},
      {"probes", "--profile -V --variables --commands" + showing},
      {"export", "-o --output --format" + finding},
      {"serve", "--stdio"}};
  const char* const flag = "\\B--?[a-zA-Z][a-z-]*";
  const std::set<std::string> documented = matchesIn(manualPage("cli.md"), flag);
  for (const auto& [command, flags] : released) {
    const std::set<std::string> offered = matchesIn(runHeatline({command, "--help"}).out, flag);
    for (const std::string& name : matchesIn(flags, flag)) CHECK_MESSAGE(offered.contains(name), name);
    for (const std::string& name : offered)
      if (name.starts_with("--")) CHECK_MESSAGE(documented.contains(name), name);
  }
}

TEST_CASE("each problem code is in the manual, and the released ones keep their spelling") {
  const std::string page = manualPage("problems.md");
  std::set<std::string> codes;
  for (int reason = 0; reason < reasonCount; ++reason) codes.emplace(codeOf(static_cast<Reason>(reason)));
  for (const std::string& code : codes) CHECK_MESSAGE(page.find("`" + code + "`") != page.npos, code);
  CHECK(std::ranges::includes(
      codes, matchesIn("unmapped binary-missing build-id-mismatch binary-changed "
                       "bad-binary no-debug-info unsupported-dwarf no-line jit-code "
                       "no-kernel-image kernel-hidden names-only unverified-binary "
                       "dwo-missing dwp-unsupported alt-file-missing "
                       "download-failed source-missing source-ambiguous source-changed "
                       "truncated unfinished damaged lost-samples throttled "
                       "few-samples stacks-cut-short broken-stacks unlike-baseline load-failed",
                       "\\S+")));
}

}  // namespace heatline::test
