#include <doctest/doctest.h>
#include <fmt/format.h>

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

TEST_CASE("resolve answers each line of its input, however that ends") {
  const Outcome outcome =
      runHeatline({"resolve", "--json", "--binary", ledger("gcc")}, {.input = "main\rmain+1\r\n \nmain+2"});
  CHECK(linesIn(outcome.out).size() == 3);
}

TEST_CASE("a function without samples gets the nearest that has some") {
  const Recorded recorded;
  for (const auto& arguments :
       {std::vector<std::string>{"callers", "depost"}, {"report", "--through", "depost"}})
    CHECK(runHeatline(arguments, {.folder = recorded.folder.path()})
              .error.ends_with("the nearest: bank::Account::deposit\n"));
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

TEST_CASE("an export knows the text that its lines count in, whatever the files' times are") {
  const Scratch folder;
  const std::string source = "int main(void) {\n  return 0;\n}\n";
  const auto age = [&](const char* name, int hours) {
    last_write_time(folder / name, std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours));
  };
  const auto isStale = [&](const std::vector<std::string>& profiles) {
    std::vector<std::string> arguments{"annotate", "app.c", "--no-cache"};
    for (const std::string& profile : profiles) arguments.insert(arguments.end(), {"--profile", profile});
    return heatlineJson(arguments, {.folder = folder.path()})["stale"].get<bool>();
  };
  folder.write("old.folded", "main (app.c:2) 5\n");
  age("old.folded", 2);

  for (const std::string name : {"out.pb.gz", "out.folded"}) {
    CAPTURE(name);
    const auto exported = [&] {
      return runHeatline({"export", "old.folded", "--no-cache", "-o", name}, {.folder = folder.path()}).error;
    };
    folder.write("app.c", source);
    age("app.c", 3);
    exported();
    age(name.c_str(), 1);
    folder.write("app.c", source);
    CHECK_FALSE(isStale({name}));
    folder.write("app.c", "// More.\n" + source);
    age("app.c", 3);
    CHECK(isStale({name}));

    age("app.c", 1);
    CHECK(says(exported(), "app.c was changed"));
    CHECK(isStale({name}));
  }
  folder.write("new.folded", "main (app.c:3) 5\n");
  CHECK_FALSE(isStale({"new.folded"}));
  CHECK(isStale({"old.folded", "new.folded"}));
}

TEST_CASE("perf script text reaches the lines of overloads, and inline chains beside srcline") {
  const Scratch folder;
  const auto sumsOf = [&](const std::string& frame) {
    folder.write("script.txt", "ledger 7 1.000000: cycles:\n\t" + frame + "\n");
    return sumsIn(heatlineJson({"report", "script.txt"}, {.folder = folder.path()}));
  };
  const auto plain = Binutils(ledger("gcc-O0")).symbols();
  for (const auto& [symbol, marker] :
       {std::pair{"_ZN4bankL7roundedEl", "roundedLong"}, {"_ZN4bankL7roundedEd", "roundedDouble"}})
    CHECK(sumsOf(fmt::format("{:16x} bank::rounded+0x0 ({})", plain.at(symbol) + 0x7f0000,
                             ledger("gcc-O0").string())) == LineSums{{ledgerPlace(marker), {1, 1, 1}}});

  Binutils optimised(ledger("gcc"));
  const std::string store = ledgerPlace("doubledStore");
  const uint64_t address = optimised.addressOf(store),
                 start = optimised.symbols().at("_ZN4bank7Account7depositEl");
  const auto withSource = [&](const std::string& binary) {
    return sumsOf(fmt::format("{:16x} bank::Account::deposit+{:#x} ({})\n  {}", address, address - start,
                              binary, store));
  };
  CHECK(withSource(ledger("gcc")) == LineSums{{store, {1, 1, 1}}, {ledgerPlace("depositCall"), {0, 1, 1}}});
  CHECK(withSource("/no/such/ledger") == LineSums{{store, {1, 1, 1}}});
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
      {"report", "--baseline --compare-by --drift" + showing},
      {"annotate", "--profile -C --context --baseline --compare-by --drift" + showing},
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
      codes,
      matchesIn(
          "unmapped binary-missing build-id-mismatch binary-changed "
          "bad-binary no-debug-info no-line jit-code "
          "no-kernel-image kernel-hidden names-only unverified-binary "
          "dwo-missing alt-file-missing "
          "download-failed source-missing source-ambiguous source-changed "
          "truncated unfinished damaged lost-samples throttled "
          "few-samples empty-filter no-remarks stacks-cut-short broken-stacks unlike-baseline load-failed "
          "unusable-kallsyms compared-by-function source-withheld runs-drift",
          "\\S+")));
}

}  // namespace heatline::test
