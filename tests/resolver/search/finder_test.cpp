#include <sys/stat.h>

#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

void checkFound(const Report& report, const std::string& problems = "") {
  CHECK(report.total == "@leaf=3 @middle=3 @outer=3");
  CHECK(report.problems == problems);
}

void checkRefused(const Report& report, const std::string& reason) {
  CHECK(report.total == "");
  CHECK(report.unresolved == reason + "=3");
  REQUIRE(report.problems == reason);
  CHECK(holds(report.messages.at(reason), "100.0% of the samples"));
}

/// As `perf record` and `perf archive` leave it: a folder by path and id, and a link to that by id.
void putInPerfCache(const Workbench& bench, const fs::path& file, const std::string& name) {
  const fs::path folder = fs::path("opt/app") / Binutils(file).buildId();
  const fs::path link = bench / "home/.debug" / buildIdPath(file);
  bench.copy(file, "home/.debug" / folder / name);
  fs::create_directories(link.parent_path());
  if (!fs::exists(link)) fs::create_directory_symlink("../.." / folder, link);
}

fs::path inDownloads(const fs::path& binary, const std::string& name) {
  return fs::path("home/downloads") / Binutils(binary).buildId() / name;
}

void shiftTime(const fs::path& file, int hours) {
  fs::last_write_time(file, fs::last_write_time(file) + std::chrono::hours(hours));
}

}  // namespace

TEST_CASE("finding: the runtime image") {
  const Workbench bench;
  const fs::path built = fixture("gcc"), path = bench / "opt/app";
  Words options;
  SUBCASE("at its path") { bench.copy(built, "opt/app"); }
  SUBCASE("--binary, under any name") { options = {"--binary", bench.copy(built, "elsewhere/renamed")}; }
  SUBCASE("--sysroot") {
    bench.copy(built, "root" / path.relative_path());
    options = {"--sysroot", bench / "root"};
  }
  SUBCASE("perf's cache") { putInPerfCache(bench, built, "elf"); }
  SUBCASE("the cache of an old perf") { bench.copy(built, "home/.debug" / buildIdPath(built)); }
  SUBCASE("a .build-id tree") {
    bench.copy(built, "debug" / buildIdPath(built));
    options = {"--debug-dir", bench / "debug"};
  }
  SUBCASE("debuginfod's cache") { bench.copy(built, inDownloads(built, "executable")); }
  SUBCASE("the workspace") { bench.copy(built, "work/out/release/renamed"); }
  checkFound(bench.report(leafSamples(built, path), options));
}

TEST_CASE("finding: the debug image, by build id") {
  const Workbench bench;
  const fs::path built = fixture("gcc"), app = bench.stripped(built, "opt/app");
  const fs::path debug = bench.debugFile(built, "made/app.debug");
  fs::create_directory(bench / "debug");
  Words options{"--debug-dir", bench / "debug"};
  SUBCASE("a .build-id tree") { bench.copy(debug, "debug" / buildIdPath(built) += ".debug"); }
  SUBCASE("the sysroot's tree") {
    bench.copy(debug, "root/usr/lib/debug" / buildIdPath(built) += ".debug");
    options = {"--sysroot", bench / "root"};
  }
  SUBCASE("by name in --debug-dir") { bench.copy(debug, "debug/app.debug"); }
  SUBCASE("by path in --debug-dir") { bench.copy(debug, "debug" / app.relative_path()); }
  SUBCASE("--binary") { options = {"--binary", debug}; }
  SUBCASE("perf's cache") { putInPerfCache(bench, debug, "debug"); }
  SUBCASE("perf's copy from before stripping") { putInPerfCache(bench, built, "elf"); }
  SUBCASE("debuginfod's cache") { bench.copy(debug, inDownloads(built, "debuginfo")); }
  SUBCASE("the workspace") { bench.copy(debug, "work/symbols/renamed.debug"); }
  SUBCASE("past a wrong file and a cut one") {
    bench.debugFile(fixture("gcc-rebuilt"), "debug" / buildIdPath(built) += ".debug");
    bench.write("debug/app.debug", contentOf(debug).substr(0, 2000));
    bench.copy(debug, inDownloads(built, "debuginfo"));
  }
  checkFound(bench.report(leafSamples(built, app), options));
}

TEST_CASE("finding: a debug file alone") {
  const Workbench bench;
  for (const char* name : {"gcc", "gcc-dwarf4"})
    checkFound(bench.report(leafSamples(fixture(name), "/gone/app"),
                            {"--binary", bench.debugFile(fixture(name), "app.debug")}));
}

TEST_CASE("finding: an old perf pads a short build id in its cache") {
  const Workbench bench;
  const fs::path built = fixture("gcc-dwarf3");
  REQUIRE(Binutils(built).buildId().size() == 32);
  bench.copy(built, "home/.debug" / buildIdPath(built) += "00000000/elf");
  checkFound(bench.report(leafSamples(built, "/gone/app")));
}

TEST_CASE("finding: .gnu_debuglink is checked by its CRC") {
  const Workbench bench;
  const fs::path built = fixture("gcc-no-id"), debug = bench.debugFile(built, "made/app.dbg");
  const fs::path app = bench.objcopy({"--strip-all", "--add-gnu-debuglink", debug}, built, "opt/app");
  bench.record(leafSamples(built, app));
  fs::create_directory(bench / "debug");
  for (const fs::path& folder : {fs::path("opt"), fs::path("opt/.debug"), fs::path("debug"),
                                 "debug" / app.parent_path().relative_path()}) {
    CAPTURE(folder);
    const fs::path placed = bench.copy(debug, folder / "app.dbg");
    checkFound(bench.report({"--debug-dir", bench / "debug"}), "unverified-binary");
    fs::remove(placed);
  }
  checkFound(bench.report({"--binary", debug}), "unverified-binary");

  bench.write("opt/app.dbg", contentOf(debug) + "more");
  const Report report = bench.report({"-v"});
  CHECK(report.unresolved == "no-debug-info=3");
  CHECK(holds(report.log, "opt/app.dbg: its checksum is not the one in .gnu_debuglink"));
}

TEST_CASE("finding: nothing there") {
  checkRefused(Workbench().report(leafSamples(fixture("gcc"), "/gone/app")), "binary-missing");
}

TEST_CASE("finding: only regular files are opened") {
  const Workbench bench;
  const fs::path built = fixture("gcc");
  REQUIRE(mkfifo((bench / "work/fifo").c_str(), 0755) == 0);
  fs::create_symlink("/dev/zero", bench / "work/device");
  for (const char* name : {"work/fifo", "work/device", "home"}) {
    const Report report = bench.report(leafSamples(built, bench / name), {"-v"});
    checkRefused(report, "binary-missing");
    CHECK(holds(report.log, std::string(name) + ": not a regular file"));
    const Outcome named = bench.heatline({"resolve", "--binary", bench / name, "0x1000"});
    CHECK(named.status == 1);
    CHECK(holds(named.error, "not a regular file"));
  }
}

TEST_CASE("rebuilds: with a build id") {
  const Workbench bench;
  const fs::path built = fixture("gcc"), app = bench.copy(fixture("gcc-rebuilt"), "work/app");
  bench.record(leafSamples(built, app));
  checkRefused(bench.report(), "build-id-mismatch");
  const Report named = bench.report({"--binary", app});
  CHECK(named.problems == "build-id-mismatch unused-binary");
  CHECK(holds(named.messages.at("unused-binary"), "its build id is " + Binutils(app).buildId()));
  putInPerfCache(bench, built, "elf");
  checkFound(bench.report());
}

TEST_CASE("rebuilds: without a build id") {
  const Workbench bench;
  const fs::path built = fixture("gcc-no-id"), app = bench.copy(built, "opt/app");
  struct stat status{};
  REQUIRE(stat(app.c_str(), &status) == 0);
  PerfMap map = Binutils(app).mapping(loadBias);
  map.inode = status.st_ino;
  bench.record(flatRecording().map(map).sample({loadBias + spot(built, "leaf")}, 3));

  SUBCASE("untouched") { checkFound(bench.report(), "unverified-binary"); }
  SUBCASE("written later") {
    shiftTime(app, 1);
    checkRefused(bench.report(), "binary-changed");
    checkFound(bench.report({"--binary", app}), "unverified-binary");
  }
  SUBCASE("replaced by a file with an old time") {
    fs::rename(bench.copy(built, "opt/next"), app);
    shiftTime(app, -2);
    shiftTime(bench / "work/perf.data", -1);
    checkRefused(bench.report(), "binary-changed");
  }
}

TEST_CASE("rebuilds: without a build id, a file for another processor is not the one") {
  const Workbench bench;
  PerfWriter recording = leafSamples(fixture("gcc-no-id"), fixture("gcc-no-id"));
  recording.architecture = "s390x";
  const Report report = bench.report(recording, {"-v"});
  checkRefused(report, "binary-missing");
  CHECK(holds(report.log, "gcc-no-id: is not for s390x"));
}

TEST_CASE("explaining: -v lists the files, and -vv the arithmetic") {
  const Workbench bench;
  const fs::path built = fixture("gcc-dwarf4"), app = bench.copy(fixture("gcc-rebuilt"), "opt/app");
  const fs::path kept = bench.copy(built, "work/kept");
  CHECK(bench.report(leafSamples(built, app)).log == "");

  const std::string files = bench.report({"-v"}).log;
  CHECK(holds(files, app.string() + ": its build id is " + Binutils(app).buildId() + ", not " +
                         Binutils(built).buildId()));
  CHECK(holds(files, "home/.debug/" + buildIdPath(built).string() + "/elf: no such file"));
  CHECK(holds(files, kept.string() + ": taken"));
  CHECK(!holds(files, "file offset"));

  const uint64_t address = spot(built, "leaf");
  const SectionHeader text = sectionOf(built, ".text");
  const std::string ofAddress = bench.heatline({"resolve", "-vv", hex(loadBias + address)}).error;
  for (const std::string& log : {bench.report({"-vv"}).log, ofAddress})
    for (const std::string& step :
         Words{"runtime address: " + hex(loadBias + address), "mapping in process 100", "segment of",
               "= " + hex(address - text.address + text.offset) + "\n", "= " + hex(address) + "\n"})
      CHECK_MESSAGE(holds(log, step), log);
  CHECK(holds(ofAddress, "section: .text+" + hex(address - text.address)));
  CHECK(holds(ofAddress, "symbol: outer+" + hex(address - Binutils(built).symbols().at("outer"))));
}

}  // namespace heatline::test::resolving
