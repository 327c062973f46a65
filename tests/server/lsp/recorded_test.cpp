#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "tests/server/lsp/editor.h"
#include "tests/support/markers.h"
#include "tests/support/programs.h"

/// These record with the real perf, and take their expected values from it.
namespace heatline::test {
namespace {

// Each loop waits for its own last result, so its time hardly depends on what else the machine does.
const std::string busyProgram = R"(#include <pthread.h>

volatile unsigned long sink;

void costly(unsigned long x) {
  for (long i = 0; i < 80000000; i++) x = x * x + 1; /*@costly*/
  sink = x;
}

void steady(unsigned long x) {
  for (long i = 0; i < 15000000; i++) x = x * x + 3; /*@steady*/
  sink = x;
}

void* aside(void* unused) {
  steady(2); /*@aside*/
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, aside, 0);
  costly(1);
  steady(1); /*@direct*/
  return pthread_join(thread, 0);
}
)";

std::string perf(const Project& project, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "perf");
  return outputOf(arguments, {.folder = project.root, .environment = {{"HOME", project.scratch.path()}}});
}

/// Returns the number of samples.
int recordWithPerf(Project& project) {
  project.build();
  perf(project,
       {"record", "-e", "cpu-clock", "-g", "--all-user", "--user-callchains", "-o", "next", "./app"});
  const size_t samples = linesIn(perf(project, {"script", "-i", "next", "-G", "-F", "tid"})).size();
  rename(project.root / "next", project.root / "perf.data");
  return static_cast<int>(samples);
}

/// The function names of each sample, innermost first.
std::vector<std::vector<std::string>> stacksByPerf(const Project& project) {
  std::vector<std::vector<std::string>> stacks(1);
  for (const std::string& line : linesIn(perf(project, {"script", "--no-inline", "-F", "ip,sym"})))
    if (std::string address, name; std::istringstream(line) >> address >> name)
      stacks.back().push_back(name);
    else if (!stacks.back().empty())
      stacks.emplace_back();
  return stacks;
}

/// perf writes a sample's line below it.
int samplesByPerf(const Project& project, const std::string& marker) {
  const std::string place = "  app.c:" + std::to_string(markedLine(project.compiled, marker));
  const std::vector<std::string> lines = linesIn(perf(project, {"script", "-G", "-F", "ip,srcline"}));
  return static_cast<int>(std::ranges::count(lines, place));
}

}  // namespace

TEST_SUITE("recorded") {
  TEST_CASE("a loop that is made four times cheaper leads the gains, and other lines keep their baseline") {
    Project project;
    project.save(busyProgram);
    const int samples = recordWithPerf(project);
    const int costly = samplesByPerf(project, "costly"), steady = samplesByPerf(project, "steady");
    Editor editor(project);
    editor.shows(samples);

    std::string text = "// Lines\n// above.\n" + replaced(editor.text, "80000000", "20000000");
    editor.save(
        replaced(text, "  for (long i = 0; i < 15", "  // And\n  // inside.\n  for (long i = 0; i < 15"));
    editor.shows(recordWithPerf(project));
    editor.ask("heatline/compare");

    CHECK(editor.listed(editor.ask("heatline/changes")["gains"]).starts_with("costly="));
    Json baselines = editor.lines("baseline");
    CHECK(baselines["costly"]["self"]["samples"] == costly);
    CHECK(baselines["steady"]["self"]["samples"] == steady);
  }

  TEST_CASE("threads and callers have the samples that perf gives them") {
    Project project;
    project.save(busyProgram);
    const int samples = recordWithPerf(project);
    Editor editor(project);
    editor.shows(samples);

    std::map<std::string, int> expected, callers;
    for (const std::vector<std::string>& stack : stacksByPerf(project))
      if (stack.size() > 1 && stack[0] == "steady") ++expected[stack[1]];
    for (const Json answer = editor.ask("heatline/callers", {{"function", "steady"}});
         const Json& item : answer["items"]) {
      const std::string label = item["label"];
      callers[label.substr(label.rfind(' ') + 1)] = item["count"]["samples"];
    }
    CHECK(expected.size() >= 2);
    CHECK(callers == expected);

    const std::vector<std::string> tids = linesIn(perf(project, {"script", "-G", "-F", "tid"}));
    const std::set<std::string> threads(tids.begin(), tids.end());
    CHECK(threads.size() == 2);
    for (const std::string& thread : threads) {
      const int tid = std::stoi(thread);
      int reported = 0;
      for (const std::string& row :
           linesIn(perf(project, {"report", "--stdio", "-q", "--no-children", "-g", "none", "-F",
                                  "sample,pid", "--tid", std::to_string(tid)})))
        if (int count = 0; std::istringstream(row) >> count) reported += count;
      editor.ask("heatline/setView", {{"filter", {{"tid", tid}}}});
      CHECK(editor.ask("heatline/load", {{"path", "perf.data"}})["selected"]["samples"] == reported);
    }
  }
}

}  // namespace heatline::test
