// Addresses and mnemonics come from objdump, and counts from how the recordings were made.
#include <doctest/doctest.h>

#include <set>

#include "tests/server/cli/disassembled.h"

namespace heatline::test {
namespace {

const std::string loopingProgram = R"(#include <stdio.h>
float a[4096], b[4096];
static inline long mix(long x) {
  return x * 77777 + (x >> 29); // @mix
}
__attribute__((noinline)) void add(int rounds) {
  while (rounds--) { // @outer
    for (int i = 0; i < 4096; i++) a[i] += b[i]; // @wide
    __asm__ volatile("" ::: "memory");
  }
}
__attribute__((noinline)) float total(void) {
  float sum = 0;
  for (int i = 0; i < 4096 && a[i] >= 0; i++) // @narrow
    sum += a[i] < 9 ? -a[i] : b[i];
  return sum;
}
__attribute__((noinline)) long one(long n) { return mix(n) + 1; }
__attribute__((noinline)) long two(long n) { return mix(n + puts("two")) + 2; }
int main(int count, char** words) { add(count); return total() + one(count) + two(count); }
)";

/// The address and mnemonic of each instruction.
std::map<uint64_t, std::string> objdumpOf(const Checkout& app, const std::string& function,
                                          const std::string& tool = "objdump") {
  std::map<uint64_t, std::string> instructions;
  const std::regex row(R"( *([0-9a-f]+):\s+(\S+).*)");
  for (const std::string& line :
       linesIn(outputOf({tool, (tool == "objdump" ? "--disassemble=" : "--disassemble-symbols=") + function,
                         "--no-show-raw-insn", app.root / "app"})))
    if (std::smatch match; std::regex_match(line, match, row))
      instructions[std::stoull(match[1], nullptr, 16)] = match[2];
  return instructions;
}

uint64_t firstOf(const std::map<uint64_t, std::string>& instructions, const std::string& mnemonic) {
  for (const auto& [address, name] : instructions)
    if (name == mnemonic) return address;
  throw std::runtime_error("there is no " + mnemonic);
}

uint64_t addressOfRow(const Json& row) { return std::stoull(row["address"].get<std::string>(), nullptr, 16); }

/// "marker:bits:samples" for each loop of the function.
std::set<std::string> loopsOf(const Checkout& app, const std::string& function) {
  std::set<std::string> loops;
  for (const Json answer = app.ask({"asm", function}); const Json& loop : answer["copies"][0]["loops"])
    loops.insert(markerOf(linesIn(loopingProgram).at(loop["line"].get<size_t>() - 1)) + ":" +
                 loop.value("vectorBits", Json()).dump() + ":" + loop["self"]["samples"].dump());
  return loops;
}

}  // namespace

TEST_SUITE("x86-64") {
  TEST_CASE("asm has objdump's instructions, with their samples and the likely cause") {
    const Scratch home;
    const Disassembled app(home, loopingProgram, "gcc");
    const auto expected = objdumpOf(app, "two");
    const uint64_t multiply = firstOf(expected, "imul"), after = expected.upper_bound(multiply)->first;
    app.write("perf.data",
              app.process().sample({after}, 300).sample({firstOf(objdumpOf(app, "one"), "imul")}, 7).bytes());

    const Json copy = app.ask({"asm", "two"})["copies"].at(0);
    REQUIRE(copy["instructions"].size() == expected.size());
    for (const Json& row : copy["instructions"]) {
      const uint64_t address = addressOfRow(row);
      // Zydis and objdump have different names for some instructions.
      for (const std::string name : {"imul", "call", "ret"})
        CHECK(row["text"].get<std::string>().starts_with(name) == (expected.at(address) == name));
      CHECK(row["self"]["samples"] == (address == after ? 300 : 0));
      CHECK(row.contains("likelyCause") == (address == multiply));
      CHECK(row.value("callee", "") == (expected.at(address) == "call" ? "puts" : ""));
    }
    CHECK(says(app.heatline({"asm", "two"}).out, "%rax"));
    CHECK_FALSE(says(app.heatline({"asm", "two", "--syntax", "intel"}).out, "%rax"));
    CHECK(says(app.heatline({"asm", "two", "-C", "0"}).out, "without samples"));

    app.shell("strip --strip-debug app");
    CHECK(app.ask({"asm", "two"})["copies"].at(0)["instructions"].size() == expected.size());
  }

  TEST_CASE("an inlined line has a copy in each function, the hottest first") {
    const Scratch home;
    const Disassembled app(home, loopingProgram, "gcc");
    app.write("perf.data", app.process()
                               .sample({firstOf(objdumpOf(app, "one"), "imul")}, 7)
                               .sample({firstOf(objdumpOf(app, "two"), "imul")}, 300)
                               .bytes());
    const Json copies =
        app.ask({"asm", "app.c:" + std::to_string(markedLine(loopingProgram, "mix"))})["copies"];
    REQUIRE(copies.size() == 2);
    CHECK(copies[0]["function"] == "two");
    CHECK(copies[1]["function"] == "one");
  }

  TEST_CASE("a loop has its line, its vector width and the samples of its inner loops") {
    const Scratch home;
    const Disassembled app(home, loopingProgram, "gcc -mavx2");
    app.write("perf.data", app.process()
                               .sample({firstOf(objdumpOf(app, "add"), "vaddps")}, 200)
                               .sample({firstOf(objdumpOf(app, "total"), "vaddss")}, 100)
                               .sample({app.entryOf("total")}, 5)
                               .bytes());
    CHECK(loopsOf(app, "add") == std::set<std::string>{"outer:0:200", "wide:256:200"});
    CHECK(loopsOf(app, "total") == std::set<std::string>{"narrow:0:100"});
  }

  TEST_CASE("a switch belongs to the loop around it, and an endless loop starts at its keyword") {
    const std::string program = R"(volatile int n, m;
#define CASES(x) switch (n) { case 0: m += x; break; case 1: m ^= x; break; case 2: m |= x; break; \
  case 3: m -= x; break; case 4: m &= x; break; case 5: m *= x; break; }
int main(void) {
  for (int i = 0; i < m; i++) // @first
    CASES(77777)
  for (;;) { // @second
    CASES(m / 3.0 > 9)
    if (m == 5) break;
  }
}
)";
    for (const char* compiler : {"gcc -fpie", "gcc -fno-pie"}) {
      const Scratch home;
      const Disassembled app(home, program, std::string(compiler) + " -fno-tree-ch -fno-thread-jumps");
      const auto instructions = objdumpOf(app, "main");
      app.write("perf.data", app.process()
                                 .sample({firstOf(instructions, "imul")}, 200)
                                 .sample({firstOf(instructions, "divsd")}, 100)
                                 .bytes());
      std::map<std::string, int> loops;
      for (const Json report = app.ask({"report", "--loops"}); const Json& loop : report["loops"])
        loops[markerOf(linesIn(program).at(loop["line"].get<size_t>() - 1))] = loop["self"]["samples"];
      CHECK(loops == std::map<std::string, int>{{"first", 200}, {"second", 100}});
    }
  }

  TEST_CASE("a counter's samples have a likely cause unless the processor calls them exact") {
    const Scratch home;
    const Disassembled app(home, loopingProgram, "gcc");
    const auto expected = objdumpOf(app, "two");
    const uint64_t after = expected.upper_bound(firstOf(expected, "imul"))->first;
    for (const int exact : {0, PERF_RECORD_MISC_EXACT_IP}) {
      app.write("perf.data", app.process({"cycles:ppp", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES})
                                 .sample({.ip = after, .mode = PERF_RECORD_MISC_USER | exact}, 300)
                                 .bytes());
      CHECK(says(app.heatline({"asm", "two"}).out, "likely cause") == (exact == 0));
    }
  }

  TEST_CASE("a kernel's instructions get their samples through the KASLR slide") {
    const Scratch home;
    const Checkout app(home);
    app.write("app.c",
              "volatile int n;\nvoid _text(void) {}\nvoid spin(void) {\n  while (n < 99) n *= 77777;\n}\n");
    app.shell(
        "gcc -O2 -gdwarf-4 -mcmodel=kernel -fno-pie -no-pie -nostdlib -static -e spin "
        "-Wl,--build-id,-Ttext-segment=0xffffffff81000000 app.c -o app");
    const Binutils kernel(app.root / "app");
    const uint64_t multiply = firstOf(objdumpOf(app, "spin"), "imul"), slide = 0x2200000;
    app.write("perf.data", PerfWriter()
                               .kernel(kernel.symbols().at("_text") + slide, 0x1000)
                               .buildId("[kernel.kallsyms]", kernel.buildId())
                               .sample({multiply + slide}, 200)
                               .bytes());
    const Json copy = app.ask({"asm", "spin", "--binary", "app"})["copies"].at(0);
    for (const Json& row : copy["instructions"])
      CHECK(row["self"]["samples"] == (addressOfRow(row) == multiply ? 200 : 0));
    CHECK(copy["loops"].at(0)["line"] == 4);
  }

  TEST_CASE("bytes that are no instruction cost nothing else") {
    const Scratch home;
    const Disassembled app(home, "int main(void) { asm(\".byte 6\"); return 7; }\n", "gcc");
    app.write("perf.data", app.process().sample({app.entryOf("main")}).bytes());
    const Json instructions = app.ask({"asm", "main"})["copies"].at(0)["instructions"];
    CHECK(instructions.front()["text"] == "(bad)");
    CHECK(instructions.back()["text"] == "ret");
  }
}

TEST_CASE("AArch64 is disassembled by libLLVM" * doctest::test_suite("clang")) {
  const Scratch home;
  const Checkout app(home);
  app.write("app.c", "volatile int n;\nvoid spin(void) {\n  while (n < 99) ++n;\n}\n");
  app.shell(
      "clang-19 --target=aarch64-linux-gnu -O2 -gdwarf-4 -nostdlib -static -fuse-ld=lld -e spin "
      "-Wl,--build-id app.c -o app");
  const auto expected = objdumpOf(app, "spin", "llvm-objdump-19");
  const Binutils binary(app.root / "app");
  PerfWriter recording;
  recording.architecture = "aarch64";
  app.write("perf.data", recording.map(binary.mapping(0))
                             .buildId(binary.path(), binary.buildId())
                             .sample({firstOf(expected, "str")}, 200)
                             .bytes());
  const Json copy = app.ask({"asm", "spin"})["copies"].at(0);
  REQUIRE(copy["instructions"].size() == expected.size());
  for (const Json& row : copy["instructions"])
    CHECK(row["text"].get<std::string>().starts_with(expected.at(addressOfRow(row))));
  CHECK(copy["loops"].at(0)["line"] == 3);
  CHECK(copy["loops"].at(0)["self"]["samples"] == 200);
}

}  // namespace heatline::test
