#include <doctest/doctest.h>

#include "tests/server/lsp/editor.h"
#include "tests/support/programs.h"

namespace heatline::test {
namespace {

constexpr uint64_t oneMillisecond = 1'000'000;

/// Thread 101 computes for 200 ms at @square, and then waits 300 ms at @direct for thread 102, which wakes it
/// from @rare. Thread 103 is idle at @callsIdle for 900 ms.
void recordWaits(Project& project) {
  project.build();
  Binutils binary(project.binary);
  const auto at = [&](const std::string& marker) {
    return binary.addressOf("app.c:" + std::to_string(lineOf(project.compiled, marker) + 1)) + 0x10000000;
  };
  PerfWriter writer;
  writer.event({.period = oneMillisecond, .flags = {18, 20, 26}})
      .event({"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 1})
      .tracepoint("sched:sched_waking", {"common_flags", "pid"})
      .map(binary.mapping(0x10000000))
      .buildId(binary.path(), binary.buildId());
  const auto time = [](uint64_t milliseconds) { return (1000 + milliseconds) * oneMillisecond; };
  const auto wait = [&](int32_t tid, const std::string& marker, uint64_t from, uint64_t to) {
    writer.sample({.ip = at(marker), .tid = tid, .event = 1, .time = time(from)})
        .switchOut(tid, time(from))
        .switchIn(tid, time(to));
  };
  for (uint64_t tick = 0; tick < 200; ++tick)
    writer.sample({.ip = at("square"), .tid = 101, .time = time(tick)});
  wait(101, "direct", 200, 500);
  wait(103, "callsIdle", 100, 1000);
  writer.sample({.ip = at("rare"), .tid = 102, .event = 2, .time = time(499), .raw = {0, 101}});
  project.put("perf.data", writer.bytes());
}

}  // namespace

TEST_CASE("waits stand beside CPU time, with their wakers") {
  Project project;
  recordWaits(project);
  Editor editor(project);
  editor.status("ready");
  CHECK(editor.lines("label") ==
        Json{{"square", "CPU 100%"}, {"direct", "waits 300 ms"}, {"callsIdle", "waits 900 ms"}});
  CHECK(editor.listed(editor.ask("heatline/callers", editor.at("direct"))["wakers"]) == "rare=1");
  const std::string hover = editor.ask("textDocument/hover", editor.at("direct"))["contents"]["value"];
  CHECK(says(hover, "Woken by"));
  CHECK(says(hover, "blocked 300 ms in 1 wait"));

  editor.ask("heatline/setView", {{"filter", {{"from", 0.15}, {"to", 0.25}}}});
  CHECK(editor.lines("label") ==
        Json{{"square", "CPU 100%"}, {"direct", "waits 50.0 ms"}, {"callsIdle", "waits 100 ms"}});
}

TEST_CASE("an idle thread or line can be left out, and the line stays so through an edit and a new run") {
  Project project;
  recordWaits(project);
  Editor editor(project, Editor::drawing, {{"event", "waiting"}});
  editor.status("ready");
  CHECK(editor.list("heatline/hotLines") == "callsIdle=1 direct=1");
  const Json idle = editor.ask("heatline/hotLines")["items"][0]["lineKey"];
  editor.ask("heatline/setView", {{"filter", {{"withoutThreads", {103}}}}});
  CHECK(editor.list("heatline/hotLines") == "direct=1");
  const Json revision = editor.ask("heatline/setView", {{"filter", {{"without", {idle}}}}})["revision"];
  CHECK(editor.list("heatline/hotLines") == "direct=1");

  editor.save("\n" + editor.text);
  recordWaits(project);
  editor.status([&](Json& status) { return status["revision"] != revision && status["state"] == "ready"; });
  CHECK(editor.list("heatline/hotLines") == "direct=1");
}

TEST_CASE("the timeline has a row for each thread, and few for a pool") {
  Project project;
  recordWaits(project);
  Editor editor(project);
  editor.status("ready");
  std::map<int, std::string> rows;
  for (const Json timeline = editor.ask("heatline/timeline", {{"slices", 10}});
       const Json& row : timeline["rows"])
    rows[row.value("tid", 0)] = row["sparkline"];
  CHECK(rows[101] == "██···     ");
  CHECK(rows[103] == "··········");

  PerfWriter pool;
  for (int32_t tid = 1000; tid < 1500; ++tid)
    pool.comm(testPid, tid, "worker-" + std::to_string(tid)).sample({.ip = 1, .tid = tid});
  project.put("perf.data", pool.bytes());
  editor.shows(500);
  const Json grouped = editor.ask("heatline/timeline", {{"rows", 8}})["rows"];
  CHECK(grouped.size() <= 9);
  CHECK(grouped.back()["label"] == "worker ×496");
}

TEST_CASE("a ratio needs enough samples of both events") {
  Project project;
  project.build();
  Binutils binary(project.binary);
  PerfWriter writer;
  writer.event({"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 1000})
      .event({"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 1000});
  writer.map(binary.mapping(0x10000000)).buildId(binary.path(), binary.buildId());
  for (const auto& [marker, cycles] : {std::pair{"square", 180}, {"rare", 20}})
    for (const size_t event : {0, 1})
      writer.sample({.ip = binary.addressOf("app.c:" + std::to_string(lineOf(project.compiled, marker) + 1)) +
                           0x10000000,
                     .event = event},
                    cycles * (1 + event));
  project.put("perf.data", writer.bytes());
  Editor editor(project, Editor::drawing, {{"moreEvents", {"instructions"}}});
  editor.status("ready");
  CHECK(editor.lines("label") == Json{{"square", "cycles 90.0% · 360 k instructions · 2.00 IPC"},
                                      {"rare", "cycles 10.0% · 40.0 k instructions"}});
}

}  // namespace heatline::test
