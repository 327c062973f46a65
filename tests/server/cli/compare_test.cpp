#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

using Costs = std::map<std::string, size_t>;

/// All have one shape, so that only their names tell them apart.
std::string workText(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names)
    text += fmt::format(
        "long {0}(long n) {{\n  long x = 1;\n  while (n--)\n    x = x * 31 + n; /*@{0}*/\n  return x;\n}}\n",
        name);
  return text;
}

const std::string sizeCalls =
    "  long len = sizes(2); /*@calls_sizes*/\n  if (len)\n    doc += query(3); /*@calls_query*/\n";
const std::string callsText =
    "long parse(long), sizes(long), query(long), print(long);\nint main(void) {\n"
    "  long doc = parse(1); /*@calls_parse*/\n" +
    sizeCalls + "  long out = print(4); /*@calls_print*/\n  return doc + out == 1;\n}\n";
const Costs usualCosts{{"parse", 1000}, {"sizes", 50}, {"query", 3000}, {"print", 1500}};

void recordCosts(const Checkout& checkout, const std::string& name, const Costs& costs,
                 const std::string& binary = "app") {
  std::vector<Stack> stacks;
  for (const auto& [function, samples] : costs)
    stacks.push_back({{"work.c:" + function, "main.c:calls_" + function}, samples});
  checkout.record(stacks, name, binary);
}

/// The run's binary gets its name too, so that a later build does not replace it.
void buildAndRecord(const Checkout& checkout, const std::string& name, const Costs& costs = usualCosts,
                    const std::string& main = callsText,
                    const std::vector<std::string>& order = {"parse", "sizes", "query", "print"}) {
  checkout.write("work.c", workText(order));
  checkout.write("main.c", main);
  checkout.shell(fmt::format("mkdir -p {0}.bin; cc -g main.c work.c -o {0}.bin/app", name));
  recordCosts(checkout, name, costs, name + ".bin/app");
}

/// "name:line=milliseconds" for each row.
std::string rowsOf(const Json& rows) {
  std::string text;
  for (const Json& row : rows)
    text += fmt::format("{}{}{}={}", text.empty() ? "" : " ", row["name"].get<std::string>(),
                        row.contains("line") ? ":" + row["line"].dump() : "",
                        row["weight"].get<int64_t>() / 1'000'000);
  return text;
}

void checkNoChange(const Json& report) {
  CHECK(report["baseline"]["change"] == "same");
  for (const char* list : {"gains", "losses", "functionGains", "functionLosses", "unmatched"})
    CHECK(report["baseline"][list] == Json::array());
  REQUIRE(report["lines"].size() == 8);
  for (const Json& row : report["lines"]) {
    CHECK(row.at("change") == "same");
    CHECK(row["baseline"]["total"] == row["total"]);
  }
}

}  // namespace

TEST_CASE("equal runs show no change") {
  const Scratch home;
  const Checkout checkout(home);
  SUBCASE("from another checkout") {
    buildAndRecord(Checkout(home, "other"), "old.data");
    buildAndRecord(checkout, "perf.data");
    checkNoChange(checkout.ask({"report", "--baseline", "../other/old.data"}));
  }
  SUBCASE("with functions swapped") {
    buildAndRecord(checkout, "old.data");
    SUBCASE("where the old text was seen") { checkout.ask({"report", "old.data"}); }
    SUBCASE("and where it was not") {}
    buildAndRecord(checkout, "perf.data", usualCosts, callsText, {"print", "query", "sizes", "parse"});
    checkNoChange(checkout.ask({"report", "--baseline", "old.data"}));
  }
  SUBCASE("against an export") {
    buildAndRecord(checkout, "perf.data");
    for (const char* name : {"old.pb.gz", "old.folded"}) {
      checkout.heatline({"export", "-o", name});
      checkNoChange(checkout.ask({"report", "--baseline", name}));
    }
  }
  SUBCASE("without their sources") {
    buildAndRecord(checkout, "perf.data");
    checkout.shell("cp perf.data old.data; rm main.c work.c");
    checkNoChange(checkout.ask({"report", "--baseline", "old.data"}));
  }
  SUBCASE("however many there are on each side") {
    buildAndRecord(checkout, "a.data");
    checkout.shell("cp a.data b.data; cp a.data c.data");
    checkNoChange(checkout.ask({"report", "a.data", "b.data", "--baseline", "c.data"}));
    checkNoChange(checkout.ask({"report", "a.data", "--baseline", "b.data", "--baseline", "c.data"}));
    CHECK(checkout.ask({"report", "a.data", "b.data", "--baseline", "c.data"})["selected"]["samples"] ==
          5550);
    CHECK(checkout.ask({"report", "a.data", "b.data"})["selected"]["samples"] == 11100);
  }
}

TEST_CASE("removed cost leads the gains, and no line is paired with another statement at its number") {
  const Scratch home;
  const Checkout checkout(home);
  buildAndRecord(checkout, "old.data");
  bool isSeen = false;
  SUBCASE("where the old text was seen") { isSeen = !checkout.ask({"report", "old.data"}).empty(); }
  SUBCASE("and where it was not") {}
  std::string shorter = callsText;
  buildAndRecord(checkout, "perf.data", {{"parse", 1000}, {"print", 1500}},
                 shorter.erase(shorter.find(sizeCalls), sizeCalls.size()));

  const Json report = checkout.ask({"report", "--baseline", "old.data"});
  CHECK(report["baseline"]["change"] == "better");
  CHECK(rowsOf(report["baseline"]["gains"]) == "query:16=-3000 sizes:10=-50");
  CHECK(rowsOf(report["baseline"]["functionGains"]) == "query:13=-3000 sizes:7=-50");
  CHECK(report["baseline"]["losses"].empty());
  for (const Json& row : report["lines"])
    if (says(row["file"], "main.c")) CHECK(row.value("change", "unknown") == (isSeen ? "same" : "unknown"));
  CHECK(says(report["problems"].dump(), "compared-by-function") == !isSeen);
  CHECK(rowsOf(Json::parse(checkout.heatline({"report", "--baseline", "old.data", "--json", "--limit", "1"})
                               .out)["baseline"]["gains"]) == "query:16=-3000");
}

TEST_CASE("the cost of lines that are gone is a gain of their function") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("main.c", callsText);
  checkout.write("work.c", workText({"parse", "sizes", "query", "print"}));
  checkout.shell("cc -g main.c work.c -o old");
  checkout.record({{{"main.c:calls_query"}, 4000}, {{"work.c:parse"}, 1000}}, "old.data", "old");
  bool isSeen = false;
  SUBCASE("where the old text was seen") { isSeen = !checkout.ask({"report", "old.data"}).empty(); }
  SUBCASE("and where it was not") {}
  std::string shorter = callsText;
  checkout.write("main.c", shorter.erase(shorter.find(sizeCalls), sizeCalls.size()));
  checkout.shell("cc -g main.c work.c -o app");
  checkout.record({{{"main.c:calls_parse"}, 4}, {{"work.c:parse"}, 1000}});
  CHECK(rowsOf(checkout.ask({"report", "--baseline", "old.data"})["baseline"]["gains"]) ==
        (isSeen ? "main=-4000" : "main=-3996"));
  CHECK(says(checkout.heatline({"report", "--baseline", "old.data"}).out,
             isSeen ? "main (removed lines)" : "main (as a whole)"));
}

TEST_CASE("several runs take their noise from their spread") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("a.c", "one\ntwo\n");
  const auto write = [&](const std::string& name, int steady, int unsteady) {
    checkout.write(name, fmt::format("f (a.c:1) {}\ng (a.c:2) {}\n", steady, unsteady));
  };
  std::vector<std::string> arguments{"report"};
  for (const int run : {0, 1, 2}) {
    write(fmt::format("old{}", run), 100'000 + 100 * run, 60'000 + 30'000 * run);
    write(fmt::format("new{}", run), 95'000 + 100 * run, 85'000 + 30'000 * run);
    arguments.insert(arguments.end(), {fmt::format("new{}", run), "--baseline", fmt::format("old{}", run)});
  }
  const Json baseline = checkout.ask(arguments)["baseline"];
  CHECK(baseline["gains"] ==
        Json::array({{{"name", "f"}, {"file", checkout.root / "a.c"}, {"line", 1}, {"weight", -5'000}}}));
  CHECK(baseline["losses"].empty());
  CHECK(baseline["selected"]["samples"] == 190'100);
}

TEST_CASE("what cannot be compared is refused, or left without a change") {
  const Scratch home;
  const Checkout checkout(home);
  buildAndRecord(checkout, "perf.data");
  recordCosts(checkout, "empty.data", {}, "perf.data.bin/app");
  const Outcome refused = checkout.heatline({"report", "--baseline", "empty.data"});
  CHECK(refused.status == 1);
  CHECK(says(refused.error, "empty.data has no samples"));

  buildAndRecord(checkout, "old.data", usualCosts, "long more;\n" + callsText);
  SUBCASE("a binary that is gone") { checkout.shell("rm old.data.bin/app"); }
  SUBCASE("a binary without debug information") { checkout.shell("strip -g old.data.bin/app"); }
  const Json report = checkout.ask({"report", "--baseline", "old.data"});
  for (const char* list : {"lines", "functions"})
    for (const Json& row : report[list]) CHECK_FALSE(row.contains("change"));
  for (const char* list : {"gains", "losses", "functionGains", "functionLosses"})
    CHECK(report["baseline"][list] == Json::array());
}

TEST_CASE("code that is the same under another name shows no change") {
  const Scratch home;
  const Checkout checkout(home);
  const auto record = [&](const std::string& name, const std::string& file, const std::string& text,
                          const std::string& flags = "-g") {
    checkout.write(file, text);
    checkout.write("main.c", "int main(void) { return 0; }\n");
    checkout.shell(fmt::format("mkdir {0}.bin; cc {1} -c {2} -o work.o; cc -g main.c work.o -o {0}.bin/app",
                               name, flags, file));
    checkout.record({{{file + ":parse"}, 1000}}, name, name + ".bin/app");
    checkout.ask({"report", name});
  };
  const std::string text = workText({"parse"});
  record("old.data", "work.c", text);
  SUBCASE("a renamed function") {
    record("perf.data", "work.c", "long read_all" + text.substr(text.find('(')));
  }
  SUBCASE("a renamed file") {
    checkout.shell("rm work.c");
    record("perf.data", "parser.c", text);
  }
  SUBCASE("a unit that has lost its debug information") {
    record("perf.data", "work.c", text);
    checkout.shell("cc -c work.c; cc -g main.c work.o -o bare; cp perf.data.bin/app full");
    checkout.shell(
        "objcopy --dump-section .note.gnu.build-id=id full; objcopy --update-section .note.gnu.build-id=id "
        "bare perf.data.bin/app");
  }
  const Json baseline = checkout.ask({"report", "--baseline", "old.data"})["baseline"];
  for (const char* list : {"gains", "losses", "functionGains", "functionLosses"})
    CHECK(baseline[list] == Json::array());
}

TEST_CASE("the cost of a deleted file is a gain") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("gone.c", workText({"query"}));
  checkout.write("work.c", workText({"parse"}) + "int main(void) { return 0; }\n");
  checkout.shell("cc -g work.c gone.c -o old; cc -g work.c -o app");
  checkout.record({{{"work.c:parse"}, 1000}, {{"gone.c:query"}, 3000}}, "old.data", "old");
  checkout.record({{{"work.c:parse"}, 1000}});
  checkout.shell("rm gone.c");
  CHECK(rowsOf(checkout.ask({"report", "--baseline", "old.data"})["baseline"]["gains"]) == "query:4=-3000");
}

TEST_CASE("an export is a baseline without its binary, although some of its samples have no line") {
  const Scratch home;
  const Checkout checkout(home);
  buildAndRecord(checkout, "old.data");
  Binutils program(checkout.root / "old.data.bin/app");
  constexpr uint64_t bias = 0x5555'5555'0000;
  PerfWriter writer = recordingOf(program, {{{"work.c:4"}, 900}});
  for (int sample = 0; sample < 100; ++sample)
    writer.sample({.ip = bias + program.symbols().at("_start"), .time = 9'000'000'000});
  checkout.write("old.data", writer.bytes());
  checkout.heatline({"export", "old.data", "-o", "old.pb.gz"});
  checkout.shell("rm -r old.data.bin");
  buildAndRecord(checkout, "perf.data");
  const Json report = checkout.ask({"report", "--baseline", "old.pb.gz"});
  CHECK_FALSE(says(report["problems"].dump(), "binary-missing"));
}

TEST_CASE("a profile without samples is not compared") {
  const Scratch home;
  const Checkout checkout(home);
  buildAndRecord(checkout, "old.data");
  buildAndRecord(checkout, "perf.data", {});
  CHECK(says(checkout.heatline({"report", "--baseline", "old.data"}).error, "perf.data has no samples"));
}

}  // namespace heatline::test
