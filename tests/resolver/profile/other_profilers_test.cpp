#include <random>

#include "resolver/profile/jit_names.h"
#include "resolver/profile/perf/records/jitdump.h"
#include "tests/resolver/profile/views.h"

namespace heatline::views {
namespace {

// Line 17 allocates 0x10 bytes three times, and line 26 allocates 0x100 through an inlined call. The peak has
// two of the first and the one of the second.
const std::string heaptrackText =
    "v 10400 3\nX ./app\ns 4 /app\ns 4 main\ns 5 a b.c\ns 4 grow\ni 7f01 1 2 3 11\ni 7f02 1 4 3 5 2 3 1a\nt "
    "1 0\nt 2 0\n"
    "a 10 1\na 100 2\n+ 0\n+ 0\n+ 1\n- 0\n- 1\n+ 0\n- 0\nc 1f\n\n# strings: 4\n# ips: 2\n";

const std::string firefoxText =
    R"({"meta": {"preprocessedProfileVersion": 49, "sampleUnits": {"threadCPUDelta": "µs"}},
"libs": [{"path": "/bin/app", "codeId": "00ff"}],
"threads": [{"name": "app", "pid": "7", "tid": "8.1", "stringArray": ["0x1a", "0x2b", "draw", "/src/a.js"],
  "resourceTable": {"lib": [0]},
  "funcTable": {"name": [0, 1, 2], "resource": [0, 0, -1], "fileName": [null, null, 3], "lineNumber": [null, null, 4]},
  "frameTable": {"address": [26, 43, -1], "func": [0, 1, 2], "line": [null, null, 6]},
  "stackTable": {"frame": [0, 1, 2], "prefix": [null, 0, 0]},
  "samples": {"stack": [1, 2, 1], "time": [10, 11, 12.5], "weight": [1, 1, 5], "threadCPUDelta": [900, 1000, 0]}}]})";

class JitdumpWriter {
public:
  explicit JitdumpWriter(uint32_t padding = 0) { add(0x4a695444U, 1U, 40U, 62U, padding, 7U, 0UL, 0UL); }

  void load(uint64_t time, uint64_t address, uint64_t index, char name) {
    add(0U, 58U, time, 7U, 7U, address, address, 0x20UL, index, name, '\0');
  }
  void move(uint64_t time, uint64_t to, uint64_t index) {
    add(1U, 64U, time, 7U, 7U, to, 0UL, to, 0x20UL, index);
  }
  /// Line 1 starts at `first`, and line 2 eight bytes later.
  void lines(uint64_t address, uint64_t first) {
    add(2U, 70U, 0UL, address, 2UL, first, 1U, 0U, '/', 'f', '\0', first + 8, 2U, 0U, '/', 'f', '\0');
  }
  /// V8's code of `function`, with a position for every four bytes. Each names the script as `written`.
  void v8Code(uint64_t address, const std::string& function, const std::string& written,
              const std::vector<perf::V8Positions::Position>& positions) {
    add(2U, static_cast<uint32_t>(32 + positions.size() * (17 + written.size())), 0UL, address,
        positions.size());
    for (uint64_t at = address + 0x40; const auto& [line, column] : positions) {
      add(std::exchange(at, at + 4), line, column);
      bytes += written + '\0';
    }
    add(0U, static_cast<uint32_t>(57 + function.size()), 0UL, 7U, 7U, address, address, 0x20UL, address);
    bytes += function + '\0';
  }
  std::string bytes;

private:
  void add(auto... numbers) { (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...); }
};

std::string placeIn(const perf::Jitdump& dump, uint64_t address, std::optional<uint64_t> time) {
  const auto code = dump.codeAt(address, time);
  std::string place;
  for (const RecordedFrame& frame : code ? dump.framesAt(*code, address) : std::vector<RecordedFrame>())
    place += fmt::format("{}{}:{}", place.empty() ? "" : " in ", frame.function, frame.line);
  return place;
}

/// Changes a few bytes, and requires a profile or a refusal.
void readDamaged(const std::string& whole, std::string_view letters) {
  std::mt19937 random(22);
  size_t refused = 0, flagged = 0;
  for (int round = 0; round < 400; ++round) {
    std::string damaged = whole;
    for (int changes = 0; changes < 2; ++changes)
      damaged[random() % damaged.size()] = letters[random() % letters.size()];
    if (!refusalOf(damaged).empty())
      ++refused;
    else if (!readBytes(damaged).problems.empty())
      ++flagged;
  }
  CHECK(refused + flagged > 100);
}

}  // namespace

TEST_CASE("heaptrack: allocations, bytes, the peak and leaks are on the lines that allocate") {
  const Profile profile = readBytes(heaptrackText);
  CHECK(eventsOf(profile) == "allocations/count allocated/bytes peak/bytes leaked/bytes temporary/count");
  const std::string large = "grow a b.c:5 in main a b.c:26 = ", small = "main a b.c:17 = ";
  CHECK(stacksOf(profile, 0) == large + "1/1\n" + small + "3/3\n");
  CHECK(stacksOf(profile, 1) == large + "1/256\n" + small + "3/48\n");
  CHECK(stacksOf(profile, 2) == large + "1/256\n" + small + "2/32\n");
  CHECK(stacksOf(profile, 3) == small + "1/16\n");
  CHECK(stacksOf(profile, 4) == small + "1/1\n");
  CHECK(profile.problems.empty());
}

TEST_CASE("heaptrack: a raw, cut or damaged file says so") {
  CHECK(mentions(refusalOf("v 10400 3\nx 4 /app\n"), "heaptrack_interpret"));
  CHECK(readBytes(heaptrackText.substr(0, heaptrackText.find("- 1"))).problems.at(0).reason ==
        Reason::Truncated);
  readDamaged(heaptrackText, "0f9x \n");
}

TEST_CASE("the Firefox profiler: addresses, named frames, weights and times") {
  const Profile profile = readBytes(firefoxText, {.keepTimes = true});
  CHECK(eventsOf(profile) == "samples/count cpu/nanoseconds");
  CHECK(stacksOf(profile) == "/bin/app@2b < /bin/app@1a = 6/6\ndraw /src/a.js:6 < /bin/app@1a = 1/1\n");
  CHECK(stacksOf(profile, 1) ==
        "/bin/app@2b < /bin/app@1a = 1/900000\ndraw /src/a.js:6 < /bin/app@1a = 1/1000000\n");
  CHECK(profile.duration == 2'500'000);
  CHECK(profile.threads[ThreadId{0}].tid == 8);
  CHECK(profile.objects[ObjectId{0}].buildId.hex() == "00ff");
}

TEST_CASE("the Firefox profiler: later versions share their tables") {
  const Profile profile = readBytes(R"({"meta": {"preprocessedProfileVersion": 66}, "libs": [],
    "shared": {"stringArray": ["a", "b"], "funcTable": {"name": [0, 1]}, "frameTable": {"func": [0, 1]},
               "stackTable": {"frame": [0, 1], "prefixOffset": [0, 1]}},
    "threads": [{"samples": {"stack": [1], "timeDeltas": [3]}}, {"samples": {"stack": [0, 1], "timeDeltas": [4, 1]}}]})");
  CHECK(stacksOf(profile) == "a = 1/1\nb < a = 2/2\n");
  CHECK(profile.duration == 2'000'000);
}

TEST_CASE("the Firefox profiler: a cut or damaged file says so") {
  CHECK(mentions(refusalOf(firefoxText.substr(0, 300)), "cut short"));
  readDamaged(firefoxText, "09-[n\"");
}

TEST_CASE(
    "jitdump: an address is of the code that was there at the time, and of none if that cannot be told") {
  JitdumpWriter writer;
  writer.lines(0x1000, 0x1000);
  writer.load(10, 0x1000, 1, 'a');
  writer.move(20, 0x2000, 1);
  writer.load(30, 0x1000, 2, 'b');
  const perf::Jitdump dump(writer.bytes);
  CHECK(!dump.isDamaged());
  CHECK(placeIn(dump, 0x1009, 5).empty());
  CHECK(placeIn(dump, 0x1009, 15) == "a:2");
  CHECK(placeIn(dump, 0x2007, 25) == "a:1");
  CHECK(placeIn(dump, 0x1009, 35) == "b:0");
  CHECK(placeIn(dump, 0x1009, std::nullopt).empty());
  CHECK(placeIn(dump, 0x2008, std::nullopt) == "a:2");
  CHECK(perf::Jitdump(writer.bytes.substr(0, writer.bytes.size() - 3)).isDamaged());
  CHECK_THROWS_AS(perf::Jitdump(writer.bytes.substr(0, 20)), Error);
}

TEST_CASE("jitdump: a line of V8's optimised code is of the function whose plain code has that position") {
  const std::string main = "/work/project/main.js",
                    freed = std::string("\x10\x32\x54\x76\x18\x7f\0\0", 8) + "01234567" + main.substr(16);
  for (const std::string& written : {main, freed}) {
    JitdumpWriter writer(0xdeadbeef);
    writer.v8Code(0x1000, "JS:^mix " + main + ":2:13", written, {{3, 9}, {5, 7}});
    writer.v8Code(0x2000, "JS:^step /step.js:8:1", "/step.js", {{9, 3}, {9, 12}, {5, 7}});
    writer.v8Code(0x3000, "JS:^other /other.js:1:1", "/other.js", {{20, 1}});
    writer.v8Code(0x4000, "JS:*mix " + main + ":2:13", written,
                  {{3, 9}, {9, 3}, {9, 12}, {5, 7}, {20, 1}, {40, 2}});
    writer.v8Code(0x5000, "JS:*spin " + main + ":18:1", written, {{19, 4}, {20, 1}, {17, 2}, {90, 2}});
    const perf::Jitdump dump(writer.bytes);
    // Without plain code, even a position near the start may be of another script.
    for (const uint64_t address : {0x5000, 0x5004, 0x5008, 0x500c})
      CHECK(placeIn(dump, address, 1) == "spin:0");
    CHECK(placeIn(dump, 0x1004, 1) == "mix:5");
    CHECK(placeIn(dump, 0x4000, 1) == "mix:3");
    CHECK(placeIn(dump, 0x4008, 1) == "step:9 in mix:0");
    // These are of two functions, of one that may have it by chance, and of none.
    for (const uint64_t address : {0x400c, 0x4010, 0x4014}) CHECK(placeIn(dump, address, 1) == "mix:0");
  }
}

TEST_CASE("jitdump: two short names of one length that V8 has freed keep their lines") {
  JitdumpWriter writer(0xdeadbeef);
  writer.v8Code(0x1000, "JS:^one /a.js:1:1", std::string("\x10\0\x54\x76\x18", 5), {{2, 3}, {3, 3}});
  writer.v8Code(0x2000, "JS:^two /b.js:1:1", std::string("\x10\0\x54\x76\x18", 5), {{4, 3}, {5, 3}});
  const perf::Jitdump dump(writer.bytes);
  CHECK(dump.framesAt(1, 0x2004) == std::vector<RecordedFrame>{{"two", "/b.js", 5, 1}});
}

TEST_CASE("the Firefox profiler: a sample weighs the interval, and idle ones do not lead") {
  std::string timed = firefoxText;
  const Profile profile =
      readBytes(timed.insert(timed.find("\"sampleUnits"), R"("interval": 0.25, "markers": [[{}], 1], )"));
  CHECK(eventsOf(profile) == "samples/nanoseconds cpu/nanoseconds");
  CHECK(mentions(stacksOf(profile, 0), "= 6/1500000"));
  CHECK(profile.preferredEvent == EventId{1});
}

TEST_CASE("jitdump: V8's lines are 0x40 bytes late, and its names say where a function starts") {
  JitdumpWriter writer(0xdeadbeef);
  writer.lines(0x1000, 0x1040);
  writer.load(10, 0x1000, 1, 'a');
  CHECK(placeIn(perf::Jitdump(writer.bytes), 0x1008, 15) == "a:2");
  CHECK(frameOfJitName("JS:*mix /my src/a.js:12:3") == RecordedFrame{"mix", "/my src/a.js", 0, 12});
  CHECK(frameOfJitName("JS:~ file:///a.mjs:1:1") == RecordedFrame{"(anonymous)", "/a.mjs", 0, 1});
  CHECK(frameOfJitName("Builtin:Map::set") == RecordedFrame{"Builtin:Map::set"});
}

}  // namespace heatline::views
