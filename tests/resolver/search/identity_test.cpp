// Which file ran, where its path or its build id misleads.
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "resolver/search/perf_config.h"
#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

const std::string wholeChain = "@leaf=3 @middle=3 @outer=3";

uint64_t inodeOf(const fs::path& path) {
  struct stat status{};
  REQUIRE(stat(path.c_str(), &status) == 0);
  return status.st_ino;
}

PerfWriter recordingOfThisMachine() {
  utsname system{};
  uname(&system);
  PerfWriter recording = flatRecording();
  recording.hostName = system.nodename;
  recording.release = system.release;
  return recording;
}

PerfMap mapOf(const fs::path& binary, const std::string& path, uint64_t inode = 0, uint64_t generation = 0) {
  PerfMap map = Binutils(binary).mapping(loadBias);
  map.path = path;
  map.inode = inode;
  map.generation = generation;
  return map;
}

}  // namespace

TEST_CASE("identity: the build id that perf read at the end is not that of an earlier file") {
  const Workbench bench;
  const fs::path built = fixture("gcc"), app = bench.copy(built, "opt/app");
  const PerfSample sample{loadBias + spot(built, "leaf")};
  PerfWriter recording = flatRecording();
  SUBCASE("that was deleted") { recording.map(mapOf(built, app.string() + " (deleted)", 7)); }
  SUBCASE("with another inode") { recording.map(mapOf(built, app, 7)); }
  SUBCASE("with another generation") { recording.map(mapOf(built, app, inodeOf(app), 1)); }
  recording.sample(sample, 5).map(mapOf(built, app, inodeOf(app), 2)).sample(sample, 3);
  const Report report = bench.report(recording.buildId(app, Binutils(app).buildId()));
  CHECK(report.total == wholeChain);
  CHECK(report.unresolved == "binary-changed=5");
}

TEST_CASE("identity: samples inside instructions show that the listed build did not run" *
          doctest::test_suite("x86-64")) {
  const Workbench bench;
  const fs::path built = fixture("gcc"), app = bench.copy(built, "opt/app");
  const auto recordingAt = [&](uint64_t bytes) {
    PerfWriter recording = flatRecording();
    recording.map(mapOf(built, app, 7));
    for (uint64_t byte = 0; byte < bytes; ++byte)
      recording.sample({loadBias + spot(built, "leaf") + byte}, 3);
    return recording.buildId(app, Binutils(app).buildId());
  };
  CHECK(bench.report(recordingAt(1)).total == wholeChain);
  const Report report = bench.report(recordingAt(20));
  CHECK(report.total == "");
  CHECK(report.unresolved == "binary-changed=60");
}

TEST_CASE("identity: on the recording's own machine, the inode tells a container's file from the host's") {
  const Workbench bench;
  const fs::path built = fixture("gcc"), app = bench.copy(built, "opt/app");
  const auto reportFor = [&](PerfWriter recording, uint64_t inode) {
    recording.map(mapOf(built, app, inode)).buildId(app, Binutils(app).buildId());
    return bench.report(recording.sample({loadBias + spot(built, "leaf")}, 3));
  };
  CHECK(reportFor(recordingOfThisMachine(), inodeOf(app)).total == wholeChain);
  CHECK(reportFor(recordingOfThisMachine(), inodeOf(app) + 1).unresolved == "binary-changed=3");
  CHECK(bench.report({"--binary", app}).total == wholeChain);
  CHECK(reportFor(flatRecording(), inodeOf(app) + 1).total == wholeChain);
}

TEST_CASE("identity: a process that still runs gives its program, whatever has the path now") {
  const Workbench bench;
  const fs::path self = fs::canonical("/proc/self/exe");
  PerfMap map = mapOf(self, bench.copy(fixture("gcc"), "opt/app").string() + " (deleted)", inodeOf(self));
  map.pid = getpid();
  const uint64_t main = loadBias + Binutils(self).symbols().at("main");
  CHECK(bench.report(recordingOfThisMachine().map(map).sample({.ip = main, .pid = map.pid})).functions ==
        "main=1");
}

TEST_CASE("identity: a program in a memfd is found by its build id") {
  const Workbench bench;
  const fs::path built = bench.copy(fixture("gcc"), "work/app");
  PerfMap map = mapOf(built, "/memfd:app (deleted)");
  const PerfSample sample{loadBias + spot(built, "leaf")};
  CHECK(bench.report(flatRecording().map(map).sample(sample, 3)).unresolved == "jit-code=3");
  map.buildId = Binutils(built).buildId();
  CHECK(bench.report(flatRecording().map(map).sample(sample, 3)).total == wholeChain);
}

TEST_CASE("identity: anonymous memory is the program's code where it covers that, and no library's") {
  const Workbench bench;
  const fs::path built = fixture("gcc");
  const PerfMap text = mapOf(built, built), moved{"//anon", text.start, text.size};
  const PerfSample sample{loadBias + spot(built, "leaf")};
  CHECK(bench.report(processOf(built, built).map(moved).sample(sample, 3)).total == wholeChain);
  const PerfMap program{"/bin/host", 0x10000, 0x1000};
  CHECK(bench.report(flatRecording().map(program).map(text).map(moved).sample(sample, 3)).unresolved ==
        "jit-code=3");
}

TEST_CASE("identity: a stand-in's code may lie elsewhere in its file, but must fit the mapping") {
  const Workbench bench;
  const auto reportFor = [&](const fs::path& built, uint64_t bias, uint64_t moreBytes) {
    PerfMap map = Binutils(built).mapping(bias);
    map.path = "/shipped";
    map.offset += 0x10000;
    map.size += moreBytes;
    map.buildId = Binutils(built).buildId();
    return bench.report(flatRecording().map(map).sample({bias + spot(built, "leaf")}, 3),
                        {"--binary", built});
  };
  CHECK(reportFor(fixture("gcc-dwarf4"), 0, 0x1000).total == wholeChain);
  CHECK(reportFor(fixture("gcc"), loadBias, 0).total == wholeChain);
  CHECK(reportFor(fixture("gcc"), loadBias, 0x1000).problems == "binary-changed unused-binary");
}

TEST_CASE("identity: a debug file with the right build id and another layout gives way to the symbols") {
  const Workbench bench;
  const fs::path built = fixture("gcc");
  fs::path app = bench.objcopy({"--strip-debug"}, built, "opt/app");
  SUBCASE("its code has moved") {
    bench.objcopy({"--only-keep-debug", "--change-section-vma=.text+16"}, built, "work/app.debug");
  }
  SUBCASE("BOLT has ordered its functions differently") {
    const std::string note = "--add-section=.note.bolt_info=" + bench.write("note", "BOLT").string();
    bench.objcopy({note, "--redefine-sym=outer=main", "--redefine-sym=main=outer"}, built, "work/app.debug");
  }
  const Report report = bench.report(leafSamples(built, app), {"-v"});
  CHECK(holds(report.log, "work/app.debug: it"));
  CHECK(report.total == "");
  CHECK(report.functions == "outer=3");
}

TEST_CASE("identity: a --binary of another name says why it is not used") {
  const Workbench bench;
  const fs::path saved = bench.copy(fixture("gcc-no-id"), "work/app.saved");
  const Report report = bench.report(leafSamples(saved, "/gone/app"), {"--binary", saved});
  CHECK(holds(report.messages.at("unused-binary"), "name it app."));
}

TEST_CASE("identity: a JIT map from before its process is not trusted") {
  const Workbench bench;
  const fs::path map = bench.write("root/tmp/perf-100.map", "1000 10 compiled\n");
  constexpr uint64_t month = 30 * 86'400'000'000'000;
  const auto namesFor = [&](PerfWriter recording) {
    recording.map({.path = "//anon", .start = 0x1000, .size = 0x1000, .time = month - 1});
    recording.sample({.ip = 0x1008, .time = month});
    return bench.report(recording, {"--sysroot", bench / "root"}).functions;
  };
  const PerfWriter started = flatRecording().exec(testPid, "node", month - 2);
  CHECK(namesFor(started) == "compiled=1");
  fs::last_write_time(map, fs::last_write_time(map) - std::chrono::days(9));
  CHECK(namesFor(started) == "[jit]=1");
  // This process was running before the recording, on a machine that had been up for a month.
  CHECK(namesFor(flatRecording()) == "compiled=1");
}

TEST_CASE("identity: perf's cache is where its configuration puts it") {
  const auto dirIn = [](const char* content) {
    return perfConfigValue(content, "buildid", "dir").value_or("none");
  };
  CHECK(dirIn("[buildid]\r\n\tDir = /a b # note\r\n") == "/a b");
  CHECK(dirIn("[buildid] dir=/a\n[BuildId]\ndir = \"/b;c\"\n") == "/b;c");
  CHECK(dirIn("[buildid]\n; dir = /a\n[ui]\ndir = /b\n") == "none");

  const Workbench bench;
  const fs::path built = fixture("gcc");
  bench.copy(built, "elsewhere" / buildIdPath(built) / "elf");
  bench.write("home/.perfconfig", "[buildid]\ndir = " + (bench / "elsewhere").string() + "\n");
  CHECK(bench.report(leafSamples(built, "/gone/app")).total == wholeChain);
}

}  // namespace heatline::test::resolving
