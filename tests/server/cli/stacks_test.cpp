// The stacks here are written as perf would have taken them. Their addresses come from objdump.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <regex>

#include "tests/server/cli/disassembled.h"

namespace heatline::test {
namespace {

const std::string callingProgram = R"(#include <string.h>
#define APART __attribute__((noinline))
volatile long sink;
char buffer[99];
long (*volatile pointer)(long);
APART long leaf(long n) {
  return sink * n; // @leaf
}
APART long other(long n) { return sink + n; }
APART long middle(long n) {
  long r = other(n);
  return leaf(r) + 1; // @middle
}
APART long forward(long n) {
  return middle(n + 2); // @forward
}
APART long twice(long n) {
  long r = leaf(n); // @first
  return leaf(r) + 1; // @second
}
APART long either(long n) {
  if (sink) return pointer(n);
  return leaf(n + 1);
}
APART long clear(long n) {
  memset(buffer, 0, n); // @clear
  return sink;
}
APART long start(long n) {
  sink = forward(n); // @start
  sink = twice(n);
  sink = either(n);
  sink = clear(n);
  return pointer(n) + 1; // @pointer
}
int main(int count, char** words) { return start(count) + 1; }
)";

const std::string withFramePointers = "cc -fno-omit-frame-pointer -momit-leaf-frame-pointer";

}  // namespace

TEST_SUITE("x86-64") {
  TEST_CASE("a function that has saved the frame pointer hides itself until it writes the register") {
    const Scratch home;
    const Disassembled app(
        home, R"(#define WRAPPER(name, first) asm(".type " name ",@function\n" name ": .cfi_startproc\n" \
  "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset 6,-16\n" first "call leaf\nmov %rax,%rbp\npop %rbp\n" \
  ".cfi_def_cfa_offset 8\nret\n.cfi_endproc\n.size " name ",.-" name);
volatile long sink;
__attribute__((noinline)) long leaf(long n) {
  return sink * n; // @leaf
}
long late(long), early(long);
WRAPPER("late", "")
WRAPPER("early", "mov %rdi,%rbp\n")
__attribute__((noinline)) long unsure(long n) { 
  sink = leaf(n); // @unsure
  return late(n) + 1;
}
__attribute__((noinline)) long sure(long n) {
  sink = leaf(n); // @sure
  return early(n) + 1;
}
int main(int count, char** words) { return unsure(count) + sure(count); }
)",
        withFramePointers);
    const auto below = [&](const std::string& callee) {
      return app.stackOf(app.process().sample({app.entryOf("leaf"), {app.after("main", callee)}}));
    };
    CHECK(below("<unsure>") == Strings{"leaf @leaf", "unsure", "main"});
    CHECK(below("<sure>") == Strings{"leaf @leaf", "sure @sure", "main"});
  }

  TEST_CASE("a part that gcc split off a function is not called by that function") {
    const Scratch home;
    const Disassembled app(home, R"(#include <stdio.h>
volatile long sink;
static void check(long n) {
  if (__builtin_expect(n < sink, 1)) return;
  for (int i = 0; i < n; ++i) printf("%ld %d", sink, i), puts("a"), puts("b"), printf("%ld", n * sink);
}
int main(int count, char** words) {
  check(count), check(count + 1), check(count * 3);
  return 0;
}
)",
                           "gcc");
    const uint64_t part = app.entryOf("check.part.0");
    app.write("perf.data", app.process().sample({part, {app.after("main", "check.part")}}).bytes());
    const Json calls = app.ask({"callers", "check"});
    CHECK(calls["callers"].size() == 1);
    CHECK(calls["callers"][0]["name"] == "main");
    CHECK(calls["callees"].empty());
  }

  TEST_CASE("frames that a tail call or a frameless leaf hid are restored where they are certain") {
    const Scratch home;
    const Disassembled app(home, callingProgram, withFramePointers);
    const auto below = [&](const std::string& callee, const Strings& options = {}) {
      return app.stackOf(app.process().sample({app.entryOf("leaf"), {app.after("start", callee)}}), options);
    };
    CHECK(below("<forward>") == Strings{"leaf @leaf", "middle @middle", "forward @forward", "start @start"});
    CHECK(below("<forward>", {"--as-recorded"}) == Strings{"leaf @leaf", "start @start"});
    // Here the function is certain, and its line is not.
    CHECK(below("<twice>") == Strings{"leaf @leaf", "twice", "start"});
    CHECK(below("<either>") == Strings{"leaf @leaf", "either", "start"});
    CHECK(below("\\*") == Strings{"leaf @leaf", "start @pointer"});

    below("<forward>");
    const Json caller = app.ask({"callers", "leaf"})["callers"].at(0);
    CHECK(caller["restored"]["samples"] == 1);
    CHECK(says(app.heatline({"callers", "leaf"}).out, "restored"));
  }

  TEST_CASE("a stack copy lacks only tail calls") {
    const Scratch home;
    const Disassembled app(home, callingProgram, "cc");
    constexpr unsigned rsp = 7, rip = 8;
    const auto below = [&](const std::string& function, const std::string& callee) {
      const uint64_t ip = app.entryOf(function);
      const Strings stack = app.stackOf(app.process().sample(
          {.ip = ip, .registers = {{rsp, 0x7000}, {rip, ip}}, .stack = {app.after("start", callee)}}));
      return Strings(stack.begin() + 1, stack.end());
    };
    CHECK(below("middle", "<forward>") == Strings{"forward @forward", "start @start"});
    CHECK(below("leaf", "<twice>") == Strings{"start"});
  }

  TEST_CASE("the line that calls memset is restored through its stub and ifunc") {
    const Scratch home;
    const Disassembled app(home, callingProgram, withFramePointers + " -fno-builtin");
    app.write("where.c", R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  Dl_info in;
  char* chosen = dlsym(RTLD_DEFAULT, "memset");
  dladdr(chosen, &in);
  printf("%s\n%lu\n", in.dli_fname, chosen - (char*)in.dli_fbase);
})");
    const Strings found = linesIn(outputOf({"sh", "-c", "cc where.c -o where && ./where"}, {app.root}));
    constexpr uint64_t bias = 0x7f00'0000'0000;
    const Binutils libc(found.at(0));
    PerfWriter recording = app.process().map(libc.mapping(bias)).buildId(libc.path(), libc.buildId());
    app.write("perf.data",
              recording.sample({bias + std::stoull(found.at(1)), {app.after("start", "<clear>")}}).bytes());
    const Json callees = app.ask({"callers", "clear"})["callees"];
    CHECK(callees.size() == 1);
    CHECK(app.ask({"annotate", "clear"})["lines"].at(0)["line"] == markedLine(callingProgram, "clear"));
  }

  TEST_CASE("a frame is restored in a library whose first sample comes late in a long recording") {
    const Scratch home;
    home.write("work/one.c", "long two(long);\nlong one(long n) { return two(n + 1); }\n");
    home.write("work/two.c", "long two(long n) { return n * 3; }\n");
    Checkout(home).shell(
        "for name in one two; do cc -O2 -g -shared -fPIC -Wl,--build-id $name.c -o lib$name.so; done");
    const Disassembled app(home, "long one(long);\nint main(int count) { return one(count) + 1; }\n",
                           "cc -Wl,--no-as-needed ./libone.so ./libtwo.so");
    constexpr uint64_t oneAt = 0x7f00'0000'0000, twoAt = 0x7f10'0000'0000;
    const Binutils one(app.root / "libone.so"), two(app.root / "libtwo.so");
    PerfWriter recording = app.process();
    recording.map(one.mapping(oneAt)).buildId(one.path(), one.buildId());
    recording.map(two.mapping(twoAt)).buildId(two.path(), two.buildId());
    recording.sample({twoAt + two.symbols().at("two"), {app.after("main", "<one")}});
    // Calls are examined while the rest is read.
    for (uint64_t unmapped = 0x1000'0000; unmapped < 0x1001'0000; ++unmapped) recording.sample({unmapped});
    app.write("perf.data", recording.sample({oneAt + one.symbols().at("one")}).bytes());
    CHECK(app.ask({"callers", "two"})["callers"].at(0)["name"] == "one");
  }

  TEST_CASE("each calling line has its own share") {
    const Scratch home;
    const Disassembled app(home, callingProgram, "cc");
    PerfWriter recording = app.process().sample({app.entryOf("leaf"), {app.after("twice", "<leaf>")}}, 3);
    app.write("perf.data",
              recording.sample({app.entryOf("leaf"), {app.after("twice", "<leaf>", 1)}}, 5).bytes());
    const Json lines = app.ask({"callers", "leaf"})["callers"].at(0)["lines"];
    REQUIRE(lines.size() == 2);
    CHECK(lines[0]["line"] == markedLine(callingProgram, "second"));
    CHECK(lines[0]["count"]["samples"] == 5);
    CHECK(lines[1]["line"] == markedLine(callingProgram, "first"));
    CHECK(lines[1]["count"]["samples"] == 3);
  }

  TEST_CASE("stack copies are unwound through assembly without rules, and end at a fiber's start") {
    const Scratch home;
    const Disassembled app(home, R"(__asm__(".text; .globl bare; .type bare, @function\n"
  "bare: push %rbx; sub $16, %rsp\n"
  ".globl inside; inside: add $16, %rsp; pop %rbx; ret; .size bare, . - bare\n"
  ".globl indexed; .type indexed, @function; indexed: .cfi_startproc\n"
  // DW_CFA_def_cfa_expression: the word at rsp + 8 + r9 * 8, plus 8.
  ".cfi_escape 0x0f, 0x0a, 0x77, 0x08, 0x79, 0x00, 0x38, 0x1e, 0x22, 0x06, 0x23, 0x08\n"
  "ret; .cfi_endproc; .size indexed, . - indexed");
void bare(void), indexed(void);
int main(void) {
  bare(); // @bare
  indexed(); // @indexed
  return 0;
}
)",
                           "cc");
    static constexpr unsigned rbp = 6, rsp = 7, rip = 8, r9 = 17;
    constexpr uint64_t top = 0x7000;
    const auto unwound = [&](const char* label, std::vector<uint64_t> stack) {
      const uint64_t ip = app.entryOf(label);
      return app.stackOf(app.process().sample({.ip = ip,
                                               .registers = {{rbp, top + 32}, {rsp, top}, {rip, ip}, {r9, 1}},
                                               .stack = std::move(stack)}));
    };
    const uint64_t afterBare = app.after("main", "<bare>"), afterIndexed = app.after("main", "<indexed>");
    // The frame pointer leads to the other call.
    CHECK(unwound("inside", {0, 0, 0, afterBare, 0, 0, afterIndexed}).at(1) == "main @bare");
    CHECK(unwound("indexed", {0, 0, top + 32, 0, afterIndexed}).at(1) == "main @indexed");
    CHECK(unwound("bare", {app.entryOf("indexed")}).size() == 1);
    CHECK_FALSE(says(app.ask({"report"})["problems"].dump(), "stacks-cut-short"));
  }
}

TEST_SUITE("clang") {
  TEST_CASE("a folded function is named by the call that reached it") {
    const Scratch home;
    const Checkout units(home);
    units.write("far.c", "long far(long n) { return n * n; }\n");
    const Disassembled app(home, R"(long far(long n);
__attribute__((noinline)) long one(long n) { return n * n; } // @one
__attribute__((noinline)) long two(long n) { return n * n; } // @two
int main(int count, char** words) {
  return one(count) + two(count) + far(count);
}
)",
                           "clang-19 -ffunction-sections -fuse-ld=lld -Wl,--icf=all far.c");
    REQUIRE(app.entryOf("one") == app.entryOf("two"));
    const auto reachedBy = [&](int call) {
      return app.stackOf(app.process().sample({app.entryOf("one"), {app.after("main", "", call)}})).front();
    };
    CHECK(reachedBy(0) == "one @one");
    CHECK(reachedBy(1) == "two @two");
    CHECK(reachedBy(2) == "far");
  }

  TEST_CASE("a stack copy is unwound out of a stub that lld wrote no rule for") {
    const Scratch home;
    const Disassembled app(home, callingProgram, "clang-19 -fno-builtin -fuse-ld=lld");
    constexpr unsigned rsp = 7, rip = 8;
    std::smatch stub;
    const std::string code = outputOf({"objdump", "-d", "-j", ".plt", app.root / "app"});
    REQUIRE(std::regex_search(code, stub, std::regex("(\\w+) <memset@plt>:")));
    const uint64_t ip = std::stoull(stub[1], nullptr, 16);
    CHECK(
        app.stackOf(app.process().sample(
            {.ip = ip, .registers = {{rsp, 0x7000}, {rip, ip}}, .stack = {app.after("clear", "memset")}})) ==
        Strings{"memset@plt", "clear @clear"});
  }
}

}  // namespace heatline::test
