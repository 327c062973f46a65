#include <doctest/doctest.h>
#include <unistd.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

// step() is called with each index from 0 to 999, and every fourth call has no item.
const std::string countedProgram = R"(#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>
enum colour { red, green };
struct item { int size; const char* name; };
volatile long sink;
__attribute__((noipa)) void note(long value) { sink += value; }
static inline void bump(int by) {
  note(by); // @inlined
}
__attribute__((noipa)) void step(int index, const struct item* item, enum colour colour, bool odd) { // @head
  note(index); // @first
  if (index % 10 == 0) {
    bump(1); // @tenth
  }
  note(-1);
  if (index > 5000) {
    note(2); // @never
    sink = 7;
  }
  for (int k = 0; k < index % 4; k++) {
    note(k); // @body
  }
  bump(2);
  sink = item ? colour : odd; // @last
}
__attribute__((noipa)) void merged(int index) {
  if (index % 4 == 0) {
    sink = 1;
    note(sink); // @then
  } else {
    sink = 2; sink = 3;
    note(sink); // @else
  }
  sink = 4; // @joined
}
__attribute__((noipa)) void jumps(int index) {
  switch (index % 2) {
  case 0:
    if (index % 4) note(1); else note(2);
    break; // @break
  default:
    note(3);
  }
}
int main(int count, char** words) {
  struct item item = {-3, "<b>\033[1m"};
  for (int index = 0; index < 1000; index++) {
    step(index, index % 4 ? &item : 0, index < 900 ? green : red, index % 2);
    merged(index);
    jumps(index);
  }
  printf("uid %d\n", getuid());
  if (count > 1) kill(getppid() * (words[1][0] == 'p'), SIGINT);
}
)";

/// Each marked line's runs, from how the program is written.
const Checkout::Counts trueRuns{{"inlined", 1100}, {"head", 1000},   {"first", 1000}, {"tenth", 100},
                                {"never", 0},      {"body", 1500},   {"last", 1000},  {"then", 250},
                                {"else", 750},     {"joined", 1000}, {"break", 500}};

struct Counted : Checkout {
  Counted(const Scratch& home, const std::string& compiler) : Checkout(home) {
    write("app.c", countedProgram);
    shell(compiler + " -w -g -Wl,--build-id app.c -o app");
  }
  static std::string place(const std::string& marker) {
    return "app.c:" + std::to_string(markedLine(countedProgram, marker));
  }
  void count(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), "record");
    flags.insert(flags.end(), {"--", "./app"});
    const Outcome outcome = heatline(flags);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.error);
  }
  std::map<std::string, Json> marked() const {
    const std::vector<std::string> lines = linesIn(contentOf(root / "app.c"));
    std::map<std::string, Json> rows;
    for (const Json annotations = ask({"annotate", "app.c"}); const Json& line : annotations["lines"])
      if (const std::string marker = markerOf(lines.at(line["line"].get<size_t>() - 1)); !marker.empty())
        rows[marker] = line;
    return rows;
  }
  Counts runs() const {
    Counts counts;
    for (const auto& [marker, line] : marked())
      if (line.contains("runs")) counts[marker] = line["runs"];
    return counts;
  }
  void checkRuns(const std::vector<std::string>& known) const {
    const Counts counts = runs();
    for (const auto& entry : counts) CHECK_MESSAGE(entry.second == trueRuns.at(entry.first), entry.first);
    for (const std::string& marker : known) CHECK_MESSAGE(counts.contains(marker), marker);
  }
};

const std::vector<std::string> everyFunction{"--probe", "step",   "--probe", "bump",
                                             "--probe", "merged", "--probe", "jumps"};

std::string placedProbes() { return contentOf("/sys/kernel/tracing/uprobe_events"); }

}  // namespace

TEST_SUITE("callgrind") {
  TEST_CASE("callgrind gives the runs of each line without optimisation") {
    const Scratch home;
    const Counted checkout(home, "gcc -O0");
    checkout.count({"--callgrind"});
    CHECK(checkout.runs() == trueRuns);
    const Json callers = checkout.ask({"callers", "step"})["callers"];
    REQUIRE(callers.size() == 1);
    CHECK(callers[0]["name"] == "main");
  }

  TEST_CASE("optimised code has the right runs or none") {
    for (const std::string level : {"-O1", "-O2", "-O3", "-Os", "-O2 -funroll-loops"}) {
      CAPTURE(level);
      const Scratch home;
      const Counted checkout(home, "gcc " + level);
      checkout.count({"--callgrind"});
      checkout.checkRuns({"head", "first"});
    }
  }

  TEST_CASE("a branch keeps its runs where the loop after it has lost its first mark") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("app.c", R"(volatile long sink;
static inline void add(long value) {
  sink += value;
}
__attribute__((noipa)) void step(int index) {
  if (index % 10 == 0) {
    add(index);
  }
  for (int k = 0; k < index % 4; k++) {
    add(k);
  }
}
int main(void) {
  for (int i = 0; i < 1000; i++) step(i);
}
)");
    checkout.shell("gcc -O2 -g app.c -o app");
    REQUIRE(checkout.heatline({"record", "--callgrind", "-o", "perf.data", "./app"}).status == 0);
    const Json lines = checkout.ask({"annotate", "app.c"})["lines"];
    CHECK(std::ranges::count_if(lines, [](const Json& line) {
            return line["line"] == 7 && line.value("runs", 0) == 100;
          }) == 1);
  }

  TEST_CASE("a function that a pragma optimises is not taken for an unoptimised one") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("app.c",
                   "#pragma GCC optimize(\"O3,unroll-loops\")\nint a[1000], b[1000];\nvoid add(int n) {\n  "
                   "for (int i = 0; i < n; i++)\n"
                   "    a[i] += b[i];\n}\nint main(void) { add(1000); }\n");
    checkout.shell("gcc -g app.c -o app");
    REQUIRE(checkout.heatline({"record", "--callgrind", "./app"}).status == 0);
    for (const Json annotations = checkout.ask({"annotate", "app.c"});
         const Json& line : annotations["lines"])
      if (line["line"] == 5) CHECK(line.value("runs", 1000) == 1000);
  }

  TEST_CASE("runs follow an edit") {
    const Scratch home;
    const Counted checkout(home, "gcc -O2");
    checkout.count({"--callgrind"});
    const Checkout::Counts before = checkout.runs();
    checkout.write("app.c", "// Two lines\n// more.\n" + countedProgram);
    CHECK(checkout.runs() == before);
    checkout.checkRuns({"first", "body"});
  }
}

TEST_SUITE("uprobes") {
  TEST_CASE("probes count each line, and are removed") {
    const Scratch home;
    const Counted checkout(home, "gcc -O0");
    checkout.count(everyFunction);
    CHECK(checkout.runs() == trueRuns);
    CHECK(!says(placedProbes(), "app_c_L"));
  }

  TEST_CASE("probes in optimised code give the right runs, or say why there are none") {
    const Scratch home;
    const Counted checkout(home, "gcc -O2");
    checkout.count(everyFunction);
    checkout.checkRuns({"head", "first", "body"});
    for (const auto& [marker, line] : checkout.marked())
      CHECK(line.contains("runs") != line.contains("runsUnknown"));
  }

  TEST_CASE("a probed line has its values, and a failed read is none") {
    for (const std::string compiler : {"gcc -O0", "gcc -O2"}) {
      CAPTURE(compiler);
      const Scratch home;
      const Counted checkout(home, compiler);
      checkout.count({"--probe", Counted::place("first")});
      std::map<std::string, Json> values;
      for (const Json row = checkout.marked().at("first"); const Json& variable : row["values"])
        values[variable["name"]] = variable;
      CHECK(values["index"]["min"] == 0);
      CHECK(values["index"]["max"] == 999);
      CHECK(values["colour"]["commonest"][0] == Json{{"value", "green"}, {"times", 900}});
      CHECK(values["odd"]["commonest"][0]["times"] == 500);
      CHECK(values["item->size"]["commonest"] == Json::array({{{"value", -3}, {"times", 750}}}));
      CHECK(says(values["item->size"]["missing"], "250"));
      CHECK(values["item->name"]["commonest"][0]["times"] == 750);
      CHECK(!says(checkout.heatline({"annotate", "app.c"}).out, "\033"));
      for (const std::string format : {"folded", "pprof"}) {
        checkout.heatline({"export", "--format", format, "-o", format});
        checkout.shell("! (zcat -f " + format +
                       "; cat ../cache/heatline/*/* 2>&1) | grep -a \"$(printf '<b>\\033')\"");
      }
    }
  }

  TEST_CASE(
      "a header's line counts in the program and in its library, and a process that is left behind is owned "
      "up to") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("tick.h",
                   "static void tick(void) {\n  volatile int unset;\n  struct { char tag[2], next[4]; } s = "
                   "{{'a', 'b'}, \"cd\"};\n  unset = s.tag[0];\n}\n");
    checkout.write("lib.c",
                   "#include \"tick.h\"\nvoid ticks(void) { for (int i = 0; i < 10; i++) tick(); }\n");
    checkout.write(
        "app.c",
        "#include <unistd.h>\n#include \"tick.h\"\nvoid ticks(void);\n"
        "int main(int count) { tick(); ticks(); if (count > 1 && !fork()) close(1), close(2), sleep(5); }\n");
    checkout.shell("gcc -g -shared -fPIC lib.c -o libtick.so && gcc -w -g app.c $PWD/libtick.so -o app");
    const std::string out = checkout.heatline({"record", "--probe", "tick.h:4", "./app"}).out;
    CHECK(says(out, "ran 11 times"));
    CHECK(says(out, "unset: nothing sets it"));
    CHECK(says(out, "s.tag: \"ab\" "));
    CHECK(says(checkout.heatline({"record", "--probe", "tick.h:4", "./app", "fork"}).out,
               "ran at least 11 times"));
  }

  TEST_CASE("runs stand beside a profile, which stays") {
    const Scratch home;
    const Counted checkout(home, "gcc -O0");
    checkout.record({{{"app.c:body"}, 40}});
    const std::string profile = contentOf(checkout.root / "perf.data");
    const Outcome outcome = checkout.heatline({"record", "--probe", "step", "./app"});
    CHECK(says(outcome.error, "5 µs"));
    CHECK(contentOf(checkout.root / "perf.data") == profile);
    CHECK(checkout.shown("app.c") == Checkout::Counts{{"body", 40}});
    checkout.checkRuns({"body", "never"});
  }

  TEST_CASE("a cost per run is given only for the same command") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("app.c",
                   "#include <stdlib.h>\nvolatile long sink;\nint main(int count, char** words) {\n"
                   "  for (long left = atol(words[1]); left > 0; left--)\n    sink += left;\n}\n");
    checkout.shell("gcc -g -Wl,--build-id app.c -o app");
    REQUIRE(checkout.heatline({"record", "-e", "cpu-clock", "-F", "10000", "./app 30000000"}).status == 0);
    for (const std::string turns : {"30000000", "20000000"}) {
      REQUIRE(checkout.heatline({"record", "--callgrind", "./app", turns}).status == 0);
      CHECK(says(checkout.heatline({"annotate", "app.c"}).out, "ns per run") == (turns == "30000000"));
    }
  }

  TEST_CASE("the hits of a printed command are on the line that it was printed for") {
    const Scratch home;
    const Counted checkout(home, "gcc -O2");
    const Json commands =
        checkout.ask({"probes", Counted::place("first"), "--binary", "app"})["lines"][0]["commands"];
    REQUIRE(commands[0]["tool"] == "perf");
    checkout.shell(commands[0]["text"].get<std::string>() +
                   "; trap \"perf probe -d 'heatline:app_c_L*'\" EXIT; perf record --no-buildid-cache -e "
                   "'heatline:app_c_L*' ./app");
    CHECK(checkout.shown("app.c") == Checkout::Counts{{"first", 1000}});
    CHECK(checkout.runs() == Checkout::Counts{{"first", 1000}});
  }

  TEST_CASE("an interrupted run leaves no probe, and the next removes those of a killed one and no others") {
    const Scratch home;
    const Counted checkout(home, "gcc -O0");
    const std::string list = " >>/sys/kernel/tracing/uprobe_events",
                      record = std::string(HEATLINE_PROGRAM) + " record --probe step ";
    checkout.shell("setsid --wait env --default-signal " + record + "./app interrupt || true");
    CHECK(!says(placedProbes(), "app_c_L"));

    // The command's parent is perf, whose parent is heatline.
    checkout.shell(record + "'./app; kill -9 $(cut -d\" \" -f4 /proc/$PPID/stat) $PPID' || true");
    CHECK(says(placedProbes(), "app_c_L"));
    checkout.shell("echo \"p:heatline_test/other $PWD/app:0x1000\"" + list);
    checkout.count({"--probe", "jumps"});
    CHECK(!says(placedProbes(), "app_c_L"));
    CHECK(says(placedProbes(), "heatline_test/other"));
    checkout.shell("echo -:heatline_test/other" + list);
  }

  TEST_CASE("with sudo, the program runs as the user, who owns the result") {
    const Scratch home;
    const Counted checkout(home, "gcc -O0");
    checkout.shell("chown -R 65534:65534 " + home.path().string() + "; cp " HEATLINE_PROGRAM " heatline");
    Surroundings where = checkout.surroundings();
    where.environment["SUDO_UID"] = where.environment["SUDO_GID"] = "65534";
    const Outcome outcome = run({"./heatline", "record", "--probe", "step", "./app"}, where);
    CHECK_MESSAGE(says(outcome.out, "uid 65534\n"), outcome.error);
    CHECK(says(outcome.out, "ran 1,500 times"));
    CHECK(outputOf({"find", ".", "!", "-uid", "65534", "!", "-name", "heatline"}, {checkout.root}).empty());

    const Outcome refused = run({"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "./heatline",
                                 "record", "--probe", "step", "./app"},
                                {checkout.root});
    CHECK(refused.status == 1);
    CHECK(says(refused.error, "probes need root"));
  }
}

}  // namespace heatline::test
