#include <doctest/doctest.h>

#include <random>

#include "resolver/profile/waiting.h"
#include "tests/resolver/profile/perf/reading.h"

namespace heatline::test::perf_data {
namespace {

constexpr int recordsSwitches = 26;
constexpr uint64_t millisecond = 1'000'000;

PerfWriter switching() {
  return PerfWriter()
      .event({.flags = {18, 20, recordsSwitches}})
      .map({.path = "/app", .start = 0x1000, .size = 0x1000, .time = 1});
}

/// The nanoseconds by "event tid@position", followed by "<position" if there is a waker.
std::map<std::string, int64_t> waitsIn(const Profile& profile) {
  const auto positionOf = [&](StackId stack) {
    return profile.locations[profile.stacks[stack].location].position;
  };
  std::map<std::string, int64_t> waits;
  for (const Tally& tally : profile.tallies)
    if (profile.events[tally.event].isWait)
      waits[fmt::format("{} {}@{}{}", profile.events[tally.event].name, profile.threads[tally.thread].tid,
                        positionOf(tally.stack),
                        tally.waker != noId<StackId> ? fmt::format("<{}", positionOf(tally.waker)) : "")] +=
          tally.count.weight;
  return waits;
}

bool hasProblem(const Profile& profile, Reason reason) {
  return std::ranges::count(profile.problems, reason, &Problem::reason) > 0;
}

using WaitTimes = std::map<std::string, int64_t>;

}  // namespace

TEST_CASE("waits: each lasts from a switch out to the next switch in, on the stack sampled before it") {
  PerfWriter writer =
      switching().event({"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 1});
  writer.switchIn(7, 10)
      .sample({.ip = 0x1001, .tid = 7, .event = 1, .time = 19})
      .switchOut(7, 20)
      .switchIn(7, 50);
  writer.sample({.ip = 0x1002, .tid = 7, .event = 1, .time = 59}).switchOut(7, 60, true).switchIn(7, 65);
  writer.switchOut(7, 70).switchIn(7, 170).switchOut(7, 180);
  const Profile profile = readBack(writer);
  CHECK(waitsIn(profile) == WaitTimes{{"blocked 7@1", 30}, {"preempted 7@2", 5}, {"blocked 7@0", 100}});
  CHECK_FALSE(hasProblem(profile, Reason::UnpairedSwitches));
}

TEST_CASE("waits: lost records make none") {
  PerfWriter writer = switching().switchOut(7, 10).switchIn(7, 20);
  SUBCASE("a switch in is missing") { writer.switchOut(7, 30).switchOut(7, 9000); }
  SUBCASE("a switch out is missing") { writer.switchIn(7, 9000); }
  SUBCASE("both are") { writer.switchOut(7, 30).lost(8000).switchIn(7, 9000); }
  const Profile profile = readBack(writer);
  CHECK(waitsIn(profile) == WaitTimes{{"blocked 7@0", 10}});
  CHECK(hasProblem(profile, Reason::UnpairedSwitches));
}

TEST_CASE("waits: the scheduler's tracepoints give wakers, also in a PID namespace") {
  for (const uint64_t outer : {0, 5000})
    for (const PerfLayout& layout :
         {PerfLayout(), PerfLayout{.pipe = true}, PerfLayout{.order = std::endian::big}}) {
      PerfWriter writer;
      writer.tracepoint("sched:sched_switch", {"common_pid", "prev_state", "next_pid"})
          .tracepoint("sched:sched_waking", {"common_flags", "common_pid", "pid"});
      writer.map({.path = "/app", .start = 0x1000, .size = 0x1000, .time = 1});
      writer.sample({.ip = 0x1001, .tid = 7, .time = 10, .raw = {outer + 7, 1, outer + 8}});
      writer.sample({.ip = 0x1003, .tid = 8, .event = 1, .time = 20, .raw = {0x08, outer + 8, outer + 7}});
      writer.sample({.ip = 0x1004, .tid = 8, .event = 1, .time = 30, .raw = {0, outer + 8, outer + 7}});
      writer.sample({.ip = 0x1002, .tid = 8, .time = 40, .raw = {outer + 8, 0x100, outer + 7}});
      writer.sample({.ip = 0x1005, .tid = 7, .time = 45, .raw = {outer + 7, 0x10, outer + 8}});
      CHECK(waitsIn(readBytes(writer.bytes(layout))) ==
            WaitTimes{{"blocked 7@1<4", 30}, {"preempted 8@2", 5}});
    }
}

TEST_CASE("waits: both forms of --off-cpu") {
  constexpr uint64_t madeUp = 0xffffffff00000000;
  PerfWriter writer = PerfWriter()
                          .event({"offcpu-time", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT, 1})
                          .map({.path = "/app", .start = 0x1000, .size = 0x1000, .time = 1});
  SUBCASE("sums with made-up times") {
    writer.sample({.ip = 0x1001, .tid = 7, .period = 600, .time = madeUp})
        .sample({.ip = 0x1002, .tid = 7, .period = 9, .time = madeUp + 1});
  }
  SUBCASE("raw data") {
    const uint64_t ids = uint64_t{7} << 32 | testPid;
    writer.sample({.ip = 0xffffffff81000000,
                   .pid = 0,
                   .time = 5000,
                   .raw = {ids, 600, 2, PERF_CONTEXT_USER, 0x1001, 0}});
    writer.sample({.pid = 0, .time = madeUp, .raw = {ids, 9, 2, PERF_CONTEXT_USER, 0x1002, 0}});
  }
  Profile profile = readBack(writer, {.keepTimes = true});
  addWaitingEvent(profile);
  CHECK(waitsIn(profile) == WaitTimes{{"offcpu-time 7@1", 600}, {"offcpu-time 7@2", 9}});
  CHECK(profile.elapsed < 5000);
  CHECK(profile.events[waitingEventOf(profile).value()].lacksTimes);
}

TEST_CASE("a program that is mostly off the CPU is called so") {
  for (const uint64_t apart : {1, 3}) {
    PerfWriter writer = PerfWriter().event({.period = millisecond});
    for (uint64_t index = 1; index <= 200; ++index)
      writer.sample({.ip = 1, .time = index * apart * millisecond});
    CHECK(hasProblem(readBack(writer), Reason::MostlyWaiting) == (apart == 3));
  }
}

TEST_CASE("timed samples come back as they went in, cut to a range, from at most 8 bytes each") {
  std::mt19937_64 random(1);
  std::vector<TimedSample> samples;
  TimedSamples store;
  for (uint64_t time = 0; samples.size() < 30'000; time += random() % 2000 * 1000)
    store.add(samples.emplace_back(TimedSample{time, static_cast<int64_t>(random() % 30'000 * 1000),
                                               static_cast<uint32_t>(random() % 4000), random() % 2 == 0}));
  CHECK(store.bytes() <= 8 * samples.size());
  for (int round = 0; round < 20; ++round) {
    const uint64_t from = random() % samples.back().time, to = from + random() % samples.back().time;
    int64_t expected = 0, found = 0;
    for (const auto& [time, weight, tally, isWait] : samples)
      if (isWait)
        expected += tally * std::max<int64_t>(
                                static_cast<int64_t>(std::min(time + weight, to) - std::max(time, from)), 0);
      else if (time >= from && time < to)
        expected += tally * weight;
    store.forEach({from, to}, [&](const TimedSample& sample) { found += sample.tally * sample.weight; });
    CHECK(found == expected);
  }
}

}  // namespace heatline::test::perf_data
