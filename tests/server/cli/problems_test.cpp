#include <doctest/doctest.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

/// A built program with 1,000 samples, of which 5 are in main's own code and the rest in spin.
struct RecordedApp : Checkout {
  explicit RecordedApp(const Scratch& home) : Checkout(home) {
    write(
        "app.c",
        "volatile int n;\nvoid spin(void) {\n  ++n; // @spin\n}\nint main(void) {\n  spin(); // @call\n}\n");
    shell("cc -gdwarf-4 -no-pie app.c -o app");
    record({{{"app.c:spin", "app.c:call"}, 995}, {{"app.c:call"}, 5}});
  }

  std::string severities(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), "report");
    std::string text;
    for (const Json report = ask(arguments); const Json& problem : report["problems"])
      text += problem["severity"].get<std::string>() + ":" + problem["code"].get<std::string>() + " ";
    return text;
  }
};

bool comesBefore(const std::string& text, const std::string& first, const std::string& second) {
  return text.find(second) != text.npos && text.find(first) < text.find(second);
}

}  // namespace

TEST_CASE("the reason why a program has no lines stands before the tables") {
  const Scratch home;
  const RecordedApp app(home);
  app.shell("strip --strip-debug app");
  CHECK(app.severities() == "error:no-debug-info ");
  const std::string report = app.heatline({"report"}).out;
  CHECK(comesBefore(report, "Build with -g", "Hottest functions"));
  CHECK(report.find("Your lines") == report.npos);

  app.shell("cc -g -O1 -no-pie app.c -o app");
  CHECK(app.severities() == "error:build-id-mismatch ");
  CHECK(comesBefore(app.heatline({"report"}).out, "Record again", "Hottest functions"));
  for (const std::vector<std::string>& arguments : {std::vector<std::string>{"callers", "spin"},
                                                    {"annotate", "app.c:3"},
                                                    {"report", "--through", "spin"}})
    CHECK(app.heatline(arguments).error.find("is not the build that was recorded") != std::string::npos);
}

TEST_CASE("a gap beside the user's lines is told only on request") {
  const Scratch home;
  const RecordedApp app(home);
  app.write("gaps.folded",
            "main;spin app.c:3 500\nmain;memset /nowhere/memset.S:9 500\nmain;[libc.so.6] 250\n");
  CHECK(app.severities({"gaps.folded"}) == "note:source-missing note:names-only ");
  const std::string report = app.heatline({"report", "gaps.folded"}).out;
  CHECK(report.find("not on this machine") == report.npos);
  CHECK(linesIn(report).back() ==
        "80.0% of the samples reached source lines. The rest: 20.0% names-only. -v tells more.");
  CHECK(comesBefore(app.heatline({"report", "-v", "gaps.folded"}).out, "Notes", "not on this machine"));
}

TEST_CASE("lines count without their sources, whose absence is then a warning") {
  const Scratch home;
  const RecordedApp app(home);
  app.heatline({"export", "-o", "app.pb.gz"});
  app.heatline({"export", "-o", "app.folded"});
  app.shell("rm app.c");
  for (const std::string profile : {"perf.data", "app.pb.gz", "app.folded"}) {
    CAPTURE(profile);
    CHECK(linesIn(app.heatline({"report", profile}).out).front().ends_with("100% on lines"));
    CHECK(app.severities({profile}) == "warning:source-missing ");
    app.shell("rm -f app");
  }
}

TEST_CASE("a filter that passes nothing lists what there is") {
  const Scratch home;
  const RecordedApp app(home);
  app.record({{{"app.c:spin"}, 200, 7}, {{"app.c:call"}, 300, 8}});
  const Json problem = app.ask({"report", "--tid", "9"})["problems"][0];
  CHECK(problem["code"] == "empty-filter");
  CHECK(problem["remedy"] == "The profile's threads are 8, 7.");
  const std::string report = app.heatline({"report", "--comm", "absent"}).out;
  CHECK(report.find("The profile's commands are app.") != report.npos);
  CHECK(report.find("on lines") == report.npos);
  CHECK(app.heatline({"callers", "spin", "--tid", "9"}).error.find("threads are 8, 7") != std::string::npos);
  CHECK(app.ask({"callers", "app.c:3:5"})["subject"] == "app.c:3");
}

TEST_CASE("a gperftools profile gets no flag of perf as a remedy") {
  const Scratch home;
  const RecordedApp app(home);
  const uint64_t spin = Binutils(app.root / "app").symbols().at("spin");
  const std::vector<uint64_t> words{0, 3, 0, 10000, 0, 50, 1, spin, 20, 1, 0x7000000, 0, 1, 0};
  app.write("cpu.prof", std::string(reinterpret_cast<const char*>(words.data()), words.size() * 8) +
                            "00400000-00500000 r-xp 00000000 00:00 0 " + (app.root / "app").string() + "\n");
  for (const char* step : {"true", "rm app"}) {
    app.shell(step);
    const Json problems = app.ask({"report", "cpu.prof"})["problems"];
    CHECK(problems.size() >= 3);
    for (const Json& problem : problems)
      for (const char* word : {"perf ", "buildid", " -F", " -z"})
        CHECK_MESSAGE(problem["remedy"].get<std::string>().find(word) == std::string::npos, problem.dump());
  }
}

}  // namespace heatline::test
