#include <random>

#include "tests/resolver/profile/perf/reading.h"

namespace heatline::test::perf_data {

TEST_CASE("perf.data: a map replaces what it covers, and nothing more") {
  constexpr uint64_t page = 0x1000;
  std::mt19937 random(5);
  PerfWriter writer;
  std::vector<std::string> pages(16);
  Counts expected;
  for (int turn = 0; turn < 2000; ++turn) {
    const uint64_t first = random() % pages.size();
    const uint64_t count = 1 + random() % (pages.size() - first);
    const bool executable = random() % 4 != 0;
    // There are few files and offsets, so that many maps repeat or extend those that they cover.
    const uint64_t file = random() % 2, firstInFile = first + random() % 2;
    writer.map({.path = fmt::format("/m{}", file),
                .start = first * page,
                .size = count * page,
                .offset = firstInFile * page,
                .executable = executable,
                .oldRecord = turn % 2 == 0});
    for (uint64_t index = 0; index < count; ++index)
      pages[first + index] = executable ? fmt::format("m{}+{:x}", file, (firstInFile + index) * page) : "";
    for (uint64_t index = 0; index < pages.size(); ++index) {
      writer.sample({index * page});
      ++expected[pages[index].empty() ? fmt::format("[unknown]+{:x}", index * page) : pages[index]];
    }
  }
  CHECK(stacksOf(readBack(writer)) == expected);
}

TEST_CASE("perf.data: threads share maps, a fork copies them and exec drops them") {
  PerfWriter writer;
  writer.exec(testPid, "app").map(app).fork(testPid, testPid, 101).fork(testPid, 200, 200).map(libc);
  writer.sample({.ip = 0x20001, .tid = 101}).comm(testPid, 101, "worker").sample({.ip = 0x20001, .tid = 101});
  writer.sample({.ip = 0x10002, .pid = 200}).sample({.ip = 0x20003, .pid = 200});
  writer.exec(200, "other").sample({.ip = 0x10004, .pid = 200}).sample({0x10005});
  const Profile profile = readBack(writer);
  CHECK(
      stacksOf(profile) ==
      Counts{{"libc.so.6+1", 2}, {"app+2", 1}, {"[unknown]+20003", 1}, {"[unknown]+10004", 1}, {"app+5", 1}});
  CHECK(threadsOf(profile) == Counts{{"100/101 app", 1},
                                     {"100/101 worker", 1},
                                     {"200/200 app", 2},
                                     {"200/200 other", 1},
                                     {"100/100 app", 1}});

  const ObjectId appId = profile.mappings.at(0).object;
  CHECK(profile.objects[appId].path == app.path);
  CHECK(profile.mappings.size() == 3);
  CHECK(profile.mappings.back() == Mapping{200, RuntimeAddress{app.start}, app.size, appId, 0});
}

TEST_CASE("perf.data: a sample inside exec is called from the old program") {
  PerfWriter writer;
  writer.map(app).exec(testPid, "other").map(libc).sample({kernelText, {0x10001}}).sample({0x10001});
  CHECK(stacksOf(readBack(writer)) ==
        Counts{{"[kernel.kallsyms]+ffffffff81000000 app+1", 1}, {"[unknown]+10001", 1}});
}

TEST_CASE("perf.data: a map made inside exec hides the old program") {
  PerfWriter writer;
  writer.map(app).exec(testPid, "other").sample({kernelText, {0x10001}});
  writer.map({.path = "/other", .start = app.start, .size = app.size}).sample({kernelText, {0x10001}});
  CHECK(stacksOf(readBack(writer)) == Counts{{"[kernel.kallsyms]+ffffffff81000000 app+1", 1},
                                             {"[kernel.kallsyms]+ffffffff81000000 other+1", 1}});
}

TEST_CASE("perf.data: a pid that is used again is another process") {
  PerfWriter writer;
  writer.comm(1, 1, "init").exec(testPid, "app").map(app).exit(testPid, testPid).sample({0x10001});
  writer.fork(1, testPid, testPid).sample({0x10002});
  const Profile profile = readBack(writer);
  CHECK(stacksOf(profile) == Counts{{"app+1", 1}, {"[unknown]+10002", 1}});
  CHECK(threadsOf(profile) == Counts{{"100/100 app", 1}, {"100/100 init", 1}});
}

TEST_CASE("perf.data: a process outlives its first thread") {
  PerfWriter writer;
  writer.map(app).fork(testPid, testPid, 101).exit(testPid, testPid);
  for (int32_t pid = 1000; pid < 3000; ++pid) writer.fork(1, pid, pid).exit(pid, pid);
  writer.sample({.ip = 0x10001, .tid = 101}).sample({.ip = 0x10001, .tid = 102});
  CHECK(stacksOf(readBack(writer)) == Counts{{"app+1", 2}});
}

TEST_CASE("perf.data: anonymous memory is one JIT object for each process") {
  PerfWriter writer;
  uint64_t start = 0;
  for (const char* path :
       {"//anon", "[heap]", "[stack]", "/memfd:doublemapper (deleted)", "/dev/zero (deleted)"})
    for (const int32_t pid : {1, 2}) {
      start += 0x1000;
      writer.map({path, start, 0x1000, 0x77000, pid}).sample({.ip = start + 1, .pid = pid});
    }
  const Profile profile = readBack(writer);
  REQUIRE(profile.objects.size() == 2);
  CHECK(profile.objects[ObjectId{1}].kind == Object::Kind::Jit);
  CHECK(profile.objects[ObjectId{1}].pid == 2);
  CHECK(stacksOf(profile).contains("[jit]+a001"));
}

TEST_CASE("perf.data: an object has its build id, or else its inode, when it is first told of") {
  PerfWriter writer;
  writer.buildId("/listed", "aa").buildId("[vdso]", "bb").buildId("[kernel.kallsyms]", "cc");
  writer.buildId("/twice", "01").buildId("/twice", "02").kernel(kernelText, 0x1000, "_stext");
  writer.map({.path = "/listed", .start = 0x1000, .size = 0x1000, .inode = 5});
  writer.map({.path = "/own", .start = 0x2000, .size = 0x1000, .buildId = "dd"});
  writer.map({.path = "/twice", .start = 0x3000, .size = 0x1000, .inode = 6});
  writer.map({"[vdso]", 0x4000, 0x1000, 0x4000}).map({"/unused", 0x5000, 0x1000});
  writer.sample({kernelText, {0x1000, 0x2001, 0x3001, 0x4011}}, 2);

  for (const bool pipe : {false, true}) {
    std::string told;
    const auto tell = [&](const Machine& machine, const Object& object, const Mapping&) {
      CHECK(machine.kernelSymbol == "_stext");
      CHECK(raw(machine.kernelSymbolAddress) == kernelText);
      told += fmt::format("{}:{}:{} ", object.path, object.buildId.hex(), object.inode);
    };
    const Profile profile = readBytes(writer.bytes({.pipe = pipe}), {.onObject = tell});
    CHECK(told == "[kernel.kallsyms]:cc:0 /listed:aa:5 /own:dd:0 /twice::6 [vdso]:bb:0 ");
    CHECK(objectAt(profile, "[vdso]").kind == Object::Kind::Vdso);
    CHECK(stacksOf(profile).begin()->first.ends_with("[vdso]+10"));
  }
}

TEST_CASE("perf.data: kernel addresses are a module's or else the kernel's") {
  constexpr uint64_t moduleStart = 0xffffffffc0000000;
  PerfWriter writer;
  writer.kernel(kernelText, 0x1000)
      .module("/lib/zram.ko.xz", moduleStart, 0x1000)
      .module("[hidden]", 0, 0x1000);
  writer.sample({moduleStart + 0x10, {kernelText + 0x5001, moduleStart + 0x1001}});
  writer.sample({.ip = 0x10, .mode = PERF_RECORD_MISC_KERNEL, .chain = std::vector<uint64_t>()});
  const Profile profile = readBack(writer);
  CHECK(stacksOf(profile) ==
        Counts{{"zram.ko.xz+10 [kernel.kallsyms]+ffffffff81005000 [kernel.kallsyms]+ffffffffc0001000", 1},
               {"[kernel.kallsyms]+10", 1}});
  CHECK(objectAt(profile, "/lib/zram.ko.xz") == Object{.kind = Object::Kind::Module,
                                                       .path = "/lib/zram.ko.xz",
                                                       .start = RuntimeAddress{moduleStart}});
  REQUIRE(profile.mappings.size() == 2);
  CHECK(profile.mappings[0].pid == -1);
  CHECK(profile.mappings[0].position == kernelText);
}

TEST_CASE("perf.data: the last module of an old 32-bit recording does not swallow the kernel") {
  PerfWriter writer;
  writer.map(
      {.path = "[kernel.kallsyms]_stext", .size = UINT64_MAX, .offset = 0xc0008000, .pid = -1, .time = 0});
  writer.module("[wifi]", 0xbf000000, 0x40ffffff);
  writer.sample({.ip = 0xc0008010, .mode = PERF_RECORD_MISC_KERNEL, .chain = {{0xc0008010, 0xbf000021}}});
  CHECK(stacksOf(readBack(writer)) == Counts{{"[kernel.kallsyms]+c0008010 [wifi]+20", 1}});
}

TEST_CASE("perf.data: an entry trampoline is the code that it aliases, on x86-64 only") {
  constexpr uint64_t alias = 0xfffffe0000006000;
  PerfWriter writer;
  writer.kernel(kernelText, 0x3000)
      .map({"__entry_SYSCALL_64_trampoline", alias, 0x1000, kernelText + 0x2000, -1});
  writer.sample({alias + 0xb});
  CHECK(readBack(writer).machine.hasTrampolineMaps);
  CHECK(stacksOf(readBack(writer)) == Counts{{"[kernel.kallsyms]+ffffffff8100200b", 1}});

  writer.architecture = "aarch64";
  CHECK_FALSE(readBack(writer).machine.hasTrampolineMaps);
  CHECK(stacksOf(readBack(writer)) == Counts{{"[kernel.kallsyms]+fffffe000000600b", 1}});
}

}  // namespace heatline::test::perf_data
