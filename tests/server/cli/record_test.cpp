#include <doctest/doctest.h>
#include <unistd.h>

#include <set>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

// It spins for the milliseconds of processor time in its first argument. A second is its status, or a signal
// that it sends to its process group, as a terminal does for Ctrl-C.
const std::string spinningProgram = R"(#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
volatile unsigned long sink;
__attribute__((noinline)) void spin(void) {
  for (int i = 0; i < 1000000; i++) sink = sink * 3 + 1; // @spin
}
int main(int count, char** words) {
  fputs("to output\n", stdout);
  fputs("to error\n", stderr);
  while (clock() < atol(words[1]) * 1000)
    spin(); // @call
  int end = count > 2 ? atoi(words[2]) : 0;
  if (end < 0) kill(0, -end), pause();
  return end;
}
)";

struct Spinner : Checkout {
  explicit Spinner(const Scratch& home) : Checkout(home) { build(spinningProgram); }

  void build(const std::string& text) const {
    write("app.c", text);
    // cp writes over the old file, and so over any hard link to it.
    shell("cc -O2 -g -Wl,--build-id app.c -o next && cp next app && rm next");
  }
  /// Runs a shell line in which $H is heatline, in a process group of its own.
  Outcome typed(const std::string& line) const {
    Surroundings where = surroundings();
    where.environment["H"] = HEATLINE_PROGRAM;
    return run({"setsid", "--wait", "env", "--default-signal", "sh", "-c", line}, where);
  }
  double shareOfCall(const std::string& profile = "perf.data") const {
    const Json report = ask({"report", profile});
    for (const Json& row : report["lines"])
      if (placeOfRow(row) == "app.c:" + std::to_string(markedLine(spinningProgram, "call")))
        return row["total"]["samples"].get<double>() / report["selected"]["samples"].get<double>();
    return 0;
  }
  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(root)) names.insert(entry.path().filename());
    return names;
  }
};

}  // namespace

TEST_CASE("record says how to get a perf that is missing, and replaces only recordings") {
  const Scratch home;
  const Checkout checkout(home);
  const Outcome missing = run({"env", "PATH=/nowhere", HEATLINE_PROGRAM, "record", "./app"}, {checkout.root});
  CHECK(missing.status == 1);
  CHECK(says(missing.error, "perf is not installed; "));
  CHECK(is_empty(checkout.root));

  checkout.write("app.c", "int main() {}\n");
  CHECK(says(checkout.heatline({"record", "-o", "app.c", "true"}).error, "is not a recording"));
  CHECK(contentOf(checkout.root / "app.c") == "int main() {}\n");
  checkout.write("notes.old", "mine");
  CHECK(says(checkout.heatline({"record", "-o", "notes", "true"}).error,
             "notes.old exists and is not a recording"));
  CHECK(says(checkout.heatline({"record", "-o", "no/folder", "true"}).error, "cannot write no/folder"));
  CHECK(checkout.heatline({"record", "-F", "99"}).status == 2);
}

TEST_SUITE("recorded") {
  TEST_CASE("record needs no flag, leaves the program its streams, and ends with the hottest lines") {
    const Scratch home;
    const Spinner checkout(home);
    const Outcome outcome = checkout.heatline({"record", "./app", "300"});
    CHECK(outcome.status == 0);
    CHECK(outcome.error == "to error\n");
    CHECK(outcome.out.starts_with("to output\n"));
    CHECK(says(outcome.out, "sink = sink * 3 + 1;"));
    CHECK(checkout.shareOfCall() > 0.8);

    const std::string first = contentOf(checkout.root / "perf.data");
    CHECK(
        checkout.heatline({"record", "-e", "task-clock", "mkdir in && cd in && T=100 && ../app $T"}).status ==
        0);
    CHECK(says(checkout.ask({"report"})["event"], "task-clock"));
    CHECK((contentOf(checkout.root / "perf.data.old") == first));
    CHECK(checkout.files() == std::set<std::string>{"app", "app.c", "in", "perf.data", "perf.data.old"});
  }

  TEST_CASE("a command that never ran replaces nothing") {
    const Scratch home;
    const Spinner checkout(home);
    checkout.write("perf.data", "new");
    checkout.write("perf.data.old", "old");
    for (const auto& [arguments, cause] : std::map<std::string, std::string>{
             {"./pap 1", "`./pap 1` could not be started"},
             {"./app.c", "`./app.c` could not be started"},
             {"'cd biuld && ./app'", "biuld"},
             {"'./pap | cat'", "pap"},
             {"'./app 300 && ./pap'", "what ran before it is in perf.data.failed"},
             {"--frob ./app 1", "frob"},
             {"-p 2147483647", "there is no process 2147483647"}}) {
      const Outcome outcome = checkout.typed("exec \"$H\" record " + arguments);
      CHECK(outcome.status == 1);
      CHECK_MESSAGE(says(outcome.error, cause), outcome.error);
      CHECK(linesIn(outcome.error).size() < 5);
    }
    CHECK(contentOf(checkout.root / "perf.data") + contentOf(checkout.root / "perf.data.old") == "newold");
    CHECK(checkout.files() ==
          std::set<std::string>{"app", "app.c", "perf.data", "perf.data.old", "perf.data.failed"});
  }

  TEST_CASE("a build that fails before the program runs replaces nothing, and a name may have a blank") {
    const Scratch home;
    const Spinner checkout(home);
    checkout.shell("cp app 'my app' && cp app ../compiler");
    CHECK(checkout.heatline({"record", "./my app"}).error.find("No such file") == std::string::npos);
    checkout.heatline({"record", "./app", "200"});
    const std::string before = contentOf(checkout.root / "perf.data");
    const Outcome outcome = checkout.heatline({"record", "../compiler 200 2 && ./app 200"});
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(says(outcome.error, "what did run is in perf.data.failed"), outcome.error);
    CHECK(checkout.heatline({"record", "../compiler 200; ./pap | cat"}).status == 1);
    CHECK((contentOf(checkout.root / "perf.data") == before));
  }

  TEST_CASE("starting processes cuts no stack short") {
    const Scratch home;
    const Spinner checkout(home);
    checkout.heatline({"record", "-F", "5000", "for n in $(seq 100); do ./app 0; done"});
    for (const Json report = checkout.ask({"report"}); const Json& problem : report["problems"])
      if (problem["code"] == "stacks-cut-short") CHECK(problem["share"] < 0.05);
    CHECK(checkout.ask({"report"})["selected"]["samples"] > 100);
  }

  TEST_CASE("a run with split DWARF keeps its inlined calls after a rebuild") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("app.c",
                   "volatile long n;\nstatic inline void step(void) {\n  while (n < 100000000) ++n;\n}\n"
                   "int main(void) {\n  step();\n}\n");
    checkout.shell("cc -O2 -g -gsplit-dwarf -Wl,--build-id app.c -o app");
    checkout.heatline({"record", "./app"});
    checkout.shell("cc -O0 -g -gsplit-dwarf -Wl,--build-id app.c -o app");
    CHECK(checkout.ask({"callers", "step"})["callers"].at(0)["inlined"] == true);
  }

  TEST_CASE("a program that fails or is stopped with Ctrl-C gives its profile") {
    const Scratch home;
    const Spinner checkout(home);
    const Outcome failed = checkout.heatline({"record", "-o", "failed.data", "./app", "200", "3"});
    CHECK(failed.status == 0);
    CHECK(says(failed.error, "`./app 200 3` ended with status 3"));
    CHECK(checkout.shareOfCall("failed.data") > 0.8);

    const Outcome stopped = checkout.typed("exec \"$H\" record ./app 200 -2");
    CHECK(stopped.status == 0);
    CHECK(stopped.error == "to error\n");
    CHECK(checkout.shareOfCall() > 0.8);
    CHECK_FALSE(says(checkout.ask({"report"})["problems"].dump(), "unfinished"));
  }

  TEST_CASE("a running process is recorded") {
    const Scratch home;
    const Spinner checkout(home);
    const Outcome outcome = checkout.typed(R"(./app 60000 & "$H" record -p $! sleep 0.5; kill $!)");
    CHECK_MESSAGE(checkout.shareOfCall() > 0.8, outcome.error);
  }

  TEST_CASE("a run is a baseline after an edit and a rebuild") {
    const Scratch home;
    const Spinner checkout(home);
    checkout.heatline({"record", "./app", "600"});
    checkout.build("// one\n// two\n" + spinningProgram);
    checkout.heatline({"record", "./app", "120"});
    const Json gain = checkout.ask({"report", "--baseline", "perf.data.old"})["baseline"]["gains"].at(0);
    CHECK(gain["line"] == markedLine(spinningProgram, "spin") + 2);
  }

  TEST_CASE("an ordinary user gets stacks, or the command that allows them") {
    const Scratch home;
    const Spinner checkout(home);
    const std::string asUser = "chown -R 65534 .. && setpriv --reuid=65534 --regid=65534 --clear-groups ";
    const Outcome outcome =
        checkout.typed("cp \"$H\" . && " + (geteuid() == 0 ? asUser : "") + "./heatline record ./app 200");
    if (geteuid() == 0 && std::stoi(outputOf({"cat", "/proc/sys/kernel/perf_event_paranoid"})) > 2) {
      CHECK(says(outcome.error, "sudo sysctl kernel.perf_event_paranoid=2"));
    } else {
      CHECK(outcome.error == "to error\n");
      CHECK(checkout.shareOfCall() > 0.8);
    }
  }
}

}  // namespace heatline::test
