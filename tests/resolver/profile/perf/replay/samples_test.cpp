#include "tests/resolver/profile/perf/reading.h"
#include "tests/resolver/profile/views.h"

namespace heatline::test::perf_data {

TEST_CASE("perf.data: return addresses are stepped back, and the first of each context is not") {
  PerfWriter writer;
  writer.map(app).map(libc).sample({kernelText + 0x10, {kernelText + 0x21, 0x20030, 0x10041, 0}});
  CHECK(stacksOf(readBack(writer)) ==
        Counts{{"[kernel.kallsyms]+ffffffff81000010 [kernel.kallsyms]+ffffffff81000020 libc.so.6+30 app+40",
                1}});
}

TEST_CASE("perf.data: the innermost frame is the sampled instruction") {
  const auto stackOf = [](uint64_t ip, std::vector<uint64_t> chain) {
    return stacksOf(readBack(PerfWriter().map(app).sample({.ip = ip, .chain = std::move(chain)})))
        .begin()
        ->first;
  };
  CHECK(stackOf(0x10010, {}) == "app+10");
  CHECK(stackOf(0x10010, {PERF_CONTEXT_USER}) == "app+10");
  CHECK(stackOf(0x10010, {0x10010, 0x10021}) == "app+10 app+20");
  CHECK(stackOf(0x10010, {PERF_CONTEXT_USER, 0x10014, 0x10021}) == "app+10 app+20");
  CHECK(stackOf(0x10010, {PERF_CONTEXT_KERNEL, kernelText, PERF_CONTEXT_USER, 0x10014, 0x10021}) ==
        "app+10 app+20");
  CHECK(stackOf(kernelText, {PERF_CONTEXT_USER, 0x10014}) == "[kernel.kallsyms]+ffffffff81000000 app+14");
}

TEST_CASE("perf.data: samples without an address, and a guest's, are unmapped") {
  PerfWriter bare;
  bare.event({.fields = PERF_SAMPLE_TID}).map(app).sample({0x10010});
  CHECK(stacksOf(readBack(bare)) == Counts{{"[unknown]+0", 1}});

  PerfWriter guest;
  guest.map(app).sample(
      {.ip = 0x10010, .mode = PERF_RECORD_MISC_GUEST_USER, .chain = std::vector<uint64_t>()});
  const Profile profile = readBack(guest);
  CHECK(stacksOf(profile) == Counts{{"[unknown]+10010", 1}});
  CHECK(objectAt(profile, "[unknown]").kind == Object::Kind::Unmapped);
}

TEST_CASE("perf.data: a deferred chain is joined to the samples that wait for it") {
  const std::vector<uint64_t> waiting{PERF_CONTEXT_KERNEL, kernelText, uint64_t(-640), 77};
  PerfWriter writer;
  writer.map(app).sample({.ip = kernelText, .chain = waiting}, 2);
  writer.sample({.ip = 0x10010, .chain = {{uint64_t(-640), 77}}}).record(22, {77, 2, 0x10010, 0x10021});
  writer.sample({.ip = kernelText, .chain = waiting});
  CHECK(stacksOf(readBack(writer)) == Counts{{"[kernel.kallsyms]+ffffffff81000000 app+10 app+20", 2},
                                             {"app+10 app+20", 1},
                                             {"[kernel.kallsyms]+ffffffff81000000", 1}});
}

TEST_CASE("perf.data: LBR call stacks stand in for the user's chain, and other branches do not") {
  const auto stacksWith = [](uint64_t branchType) {
    PerfWriter writer;
    writer.event({.branchType = branchType}).map(app);
    return stacksOf(
        readBack(writer.sample({.ip = 0x10010, .callers = {0x10901}, .branches = {0x10020, 0x10030}})));
  };
  CHECK(stacksWith(PERF_SAMPLE_BRANCH_CALL_STACK) == Counts{{"app+10 app+20 app+30", 1}});
  CHECK(stacksWith(PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX) ==
        Counts{{"app+10 app+20 app+30", 1}});
  CHECK(stacksWith(PERF_SAMPLE_BRANCH_ANY) == Counts{{"app+10 app+900", 1}});
}

TEST_CASE("perf.data: events are told apart wherever their id is") {
  constexpr uint64_t common = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  constexpr uint64_t withId = common | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU;
  constexpr uint64_t identified = common | PERF_SAMPLE_IDENTIFIER;
  for (const auto& [first, second] :
       {std::pair(withId, withId), std::pair(identified, identified | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)}) {
    PerfWriter writer;
    writer.event({.name = "a", .period = 3, .fields = first})
        .event({.name = "b", .period = 5, .fields = second});
    writer.sample({.ip = 0x10010, .time = 20}).sample({.ip = 0x10010, .event = 1, .time = 20}, 2);
    writer.map({.path = app.path, .start = app.start, .size = app.size, .time = 10});
    const Profile profile = readBack(writer);
    CHECK(weightsOf(profile) == Counts{{"a", 3}, {"b", 10}});
    CHECK(stacksOf(profile) == Counts{{"app+10", 3}});
  }
}

TEST_CASE("perf.data: a group's sample counts for each counter that moved") {
  constexpr uint64_t everything =
      PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | 1 << 4;
  for (const uint64_t format : {uint64_t{PERF_FORMAT_ID}, everything}) {
    PerfWriter group;
    group.event({.name = "leader", .readFormat = format | PERF_FORMAT_GROUP}).event({.name = "member"});
    group.sample({.ip = 1, .counters = {10, 4}}).sample({.ip = 1, .counters = {25, 4}});
    CHECK(weightsOf(readBack(group)) == Counts{{"leader", 25}, {"member", 4}});
    CHECK(samplesOf(readBack(group)) == 3);
    CHECK(views::timesOf(readBack(group, {.keepTimes = true})).ends_with("/15"));

    PerfWriter inherited;
    inherited.event({.name = "alone", .readFormat = format, .flags = {1, 18}});
    inherited.sample({.ip = 1, .counters = {10}}).sample({.ip = 1, .tid = 101, .counters = {30}});
    CHECK(weightsOf(readBack(inherited.sample({.ip = 1, .counters = {12}}))) == Counts{{"alone", 42}});
  }
}

TEST_CASE("perf.data: events without a recorded name get perf's") {
  const auto nameOf = [](uint32_t type, uint64_t config, std::vector<int> flags = {20}) {
    PerfWriter writer;
    writer.event({.name = "", .type = type, .config = config, .flags = std::move(flags)});
    const Event event = readBack(writer).events[EventId{0}];
    return event.name + " in " + event.unit;
  };
  CHECK(nameOf(PERF_TYPE_HARDWARE, 0) == "cycles in count");
  CHECK(nameOf(PERF_TYPE_HARDWARE, 0, {}) == "cycles:HG in count");
  CHECK(nameOf(PERF_TYPE_HARDWARE, 1, {5, 6, 20}) == "instructions:uH in count");
  CHECK(nameOf(PERF_TYPE_HARDWARE, 0, {15, 16}) == "cycles:ppp in count");
  CHECK(nameOf(PERF_TYPE_SOFTWARE, 0) == "cpu-clock in nanoseconds");
  CHECK(nameOf(PERF_TYPE_SOFTWARE, 1) == "task-clock in nanoseconds");
  CHECK(nameOf(PERF_TYPE_SOFTWARE, 2) == "page-faults in count");
  CHECK(nameOf(PERF_TYPE_HW_CACHE, 0x10000) == "L1-dcache-load-misses in count");
  CHECK(nameOf(PERF_TYPE_HW_CACHE, 0x102) == "LLC-stores in count");
  CHECK(nameOf(PERF_TYPE_RAW, 0x1a8) == "raw 0x1a8 in count");
}

TEST_CASE("perf.data: a dummy event is left out, and one that merely has no samples is not") {
  PerfWriter writer;
  writer.event({.name = "dummy:HG", .config = PERF_COUNT_SW_DUMMY}).event({.name = "idle"}).event({});
  CHECK(weightsOf(readBack(writer.sample({.ip = 1, .event = 2}))) ==
        Counts{{"idle", 0}, {"cpu-clock", 1000}});
}

TEST_CASE("perf.data: times count from the first sample") {
  PerfWriter writer;
  writer.map({.path = app.path, .start = app.start, .size = app.size, .time = 1});
  for (const uint64_t step : {3, 0, 2, 1}) writer.sample({.ip = 0x10000 + step, .time = 500 + step * 10000});
  const Profile profile = readBack(writer, {.keepTimes = true});
  CHECK(views::timesOf(profile) == "0/1000 10000/1000 20000/1000 30000/1000");
  CHECK_FALSE(profile.events.begin()->lacksTimes);
  CHECK(profile.duration == 30000);

  PerfWriter timeless;
  timeless.event({.fields = PERF_SAMPLE_IP}).sample({1});
  CHECK(readBack(timeless).duration == 0);
  CHECK(readBack(timeless, {.keepTimes = true}).events.begin()->lacksTimes);
}

TEST_CASE("perf.data: losses and throttling are reported") {
  PerfWriter writer;
  writer.map(app).sample({0x10010, {0x10020}}, 150);
  CHECK(readBack(writer).problems.empty());

  writer.record(PERF_RECORD_LOST, {10, 50}).record(PERF_RECORD_LOST_SAMPLES, {50});
  const Profile profile = readBack(writer.record(PERF_RECORD_THROTTLE, {0, 10, 10}));
  CHECK(problemOf(profile, Reason::LostSamples)->share == 0.25);
  CHECK(problemOf(profile, Reason::Throttled));
}

TEST_CASE("perf.data: without periods, a clock's frequency gives the weight") {
  constexpr int frequencyFlag = 10;
  PerfWriter writer;
  writer.event({.period = 500, .fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID, .flags = {frequencyFlag}});
  CHECK(weightsOf(readBack(writer.map(app).sample({0x10010}, 3))) == Counts{{"cpu-clock", 6'000'000}});
}

TEST_CASE("perf.data: with --overwrite, the mappings follow all rounds of samples") {
  constexpr int backwardFlag = 27;
  PerfWriter writer;
  writer.event({.flags = {18, backwardFlag}});
  for (const uint64_t time : {9000, 8000, 7000}) writer.sample({.ip = 0x10010, .time = time}).round().round();
  PerfMap described = app;
  described.time = 0;
  CHECK(stacksOf(readBack(writer.map(described))) == Counts{{"app+10", 3}});
}

TEST_CASE("perf.data: KSYMBOL records name generated code for as long as it is there") {
  constexpr uint64_t start = 0xffffffffc0001000, bpfOfSize64 = uint64_t{1} << 32 | 64, removed = 1ULL << 48;
  PerfWriter writer;
  writer.kernel(kernelText, 0x1000)
      .record(PERF_RECORD_KSYMBOL, {start, bpfOfSize64, 'a'})
      .sample({start + 8}, 2);
  writer.record(PERF_RECORD_KSYMBOL, {start, bpfOfSize64 | removed, 'a'}).sample({start + 8});
  writer.record(PERF_RECORD_KSYMBOL, {start, bpfOfSize64, 'b'}).sample({start + 8}, 4);
  const Profile profile = readBack(writer);
  Counts names;
  for (const Tally& tally : profile.tallies) {
    const RecordedFramesId recorded = profile.locations[profile.stacks[tally.stack].location].recorded;
    names[recorded == noId<RecordedFramesId> ? "" : profile.recordedFrames[recorded].frames[0].function] +=
        tally.count.samples;
  }
  CHECK(names == Counts{{"a", 2}, {"", 1}, {"b", 4}});
}

TEST_CASE("perf.data: chains look broken only if they fail at the first step") {
  const auto brokenShare = [](const PerfSample& odd) {
    PerfWriter writer;
    writer.map(app)
        .map(libc)
        .map({"//anon", 0x30000, 0x1000})
        .sample({0x10010, {0x10020, 0x20030}})
        .sample(odd);
    const std::optional<Problem> problem = problemOf(readBack(writer), Reason::BrokenStacks);
    return problem ? *problem->share : 0;
  };
  CHECK(brokenShare({0x10010}) == 0.5);
  CHECK(brokenShare({0x10010, {0xdeadbeef}}) == 0.5);
  CHECK(brokenShare({kernelText, {0x20010}}) == 0.5);
  CHECK(brokenShare({0x10010, {0x20030, 0xdeadbeef}}) == 0);
  CHECK(brokenShare({0x30010, {0xdeadbeef}}) == 0);
  CHECK(brokenShare({kernelText}) == 0);
}

}  // namespace heatline::test::perf_data
