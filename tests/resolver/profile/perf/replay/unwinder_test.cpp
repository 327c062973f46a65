#include "tests/resolver/profile/perf/reading.h"

namespace heatline::test::perf_data {
namespace {

using Rules = std::map<uint64_t, UnwindRule>;

constexpr uint8_t cfa = UnwindRule::cfaBase;
constexpr uint64_t top = 0x7000;
// DWARF's numbers. perf's are the same but for rbx and rip.
constexpr uint8_t rbx = 3, rbp = 6, rsp = 7, perfRbx = 1, perfRip = 8;
constexpr uint8_t x29 = 29, x30 = 30, armSp = 31, armPc = 32;

constexpr UnwindRule firstFrame{.outermost = true};

/// An x86-64 frame of `size` bytes, with its return address.
UnwindRule frameOf(int32_t size) { return {.cfa = {rsp, false, size}, .returnAddress = {cfa, true, -8}}; }

UnwindRule saving(UnwindRule rule, uint8_t number, int32_t offset) {
  rule.restores.at(rule.restoreCount++) = {number, {cfa, true, offset}};
  return rule;
}

/// Rules go by the position in `app`.
Profile unwound(const PerfWriter& writer, const Rules& rules, const PerfLayout& layout = {}) {
  std::map<uint64_t, int> asked;
  const auto ruleAt = [&](const Machine&, const Object&, uint64_t position) {
    CHECK(++asked[position] == 1);
    return rules.contains(position) ? std::optional(rules.at(position)) : std::nullopt;
  };
  return readBytes(writer.bytes(layout), {.unwindRule = ruleAt});
}

/// Two samples at app+10.
PerfWriter x86Samples(std::vector<uint64_t> stack, uint64_t framePointer = 0, uint32_t stackSize = 256) {
  PerfWriter writer;
  writer.event({.stackSize = stackSize}).map(app);
  return writer.sample(
      {.ip = 0x10010,
       .registers = {{perfRbx, top + 8}, {rbp, framePointer}, {rsp, top}, {perfRip, 0x10010}},
       .stack = std::move(stack)},
      2);
}

PerfWriter armSample(std::vector<uint64_t> stack, uint64_t link, std::vector<uint64_t> callers = {}) {
  PerfWriter writer;
  writer.architecture = "aarch64";
  return writer.map(app).sample({.ip = 0x10010,
                                 .callers = std::move(callers),
                                 .registers = {{x29, top}, {x30, link}, {armSp, top}, {armPc, 0x10010}},
                                 .stack = std::move(stack)});
}

}  // namespace

TEST_CASE("unwinding: rules are asked once, at the call") {
  const Rules rules{{0x10, frameOf(16)}, {0x20, frameOf(8)}, {0x30, firstFrame}};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const Profile profile =
        unwound(x86Samples({0x10099, 0x10021, 0x10031, 0x10099}), rules, {.order = order});
    CHECK(stacksOf(profile) == Counts{{"app+10 app+20 app+30", 2}});
    CHECK_FALSE(problemOf(profile, Reason::StacksCutShort));
    CHECK_FALSE(problemOf(profile, Reason::BrokenStacks));
  }
}

TEST_CASE("unwinding: a kernel chain leads to the user's stack") {
  PerfWriter writer;
  writer.map(app).sample(
      {.ip = kernelText, .registers = {{rsp, top}, {perfRip, 0x10010}}, .stack = {0x10021}});
  writer.sample({kernelText});
  CHECK(stacksOf(unwound(writer, {{0x10, frameOf(8)}, {0x20, firstFrame}})) ==
        Counts{{"[kernel.kallsyms]+ffffffff81000000 app+10 app+20", 1},
               {"[kernel.kallsyms]+ffffffff81000000", 1}});
}

TEST_CASE("unwinding: saved registers are restored, unless an epilogue has popped them") {
  const UnwindRule onRbx{.cfa = {rbx, false, 16}, .returnAddress = {cfa, true, -8}};
  CHECK(stacksOf(unwound(x86Samples({top + 24, 0x10021, 0x10099, 0, 0x10031}),
                         {{0x10, saving(frameOf(16), rbx, -16)}, {0x20, onRbx}, {0x30, firstFrame}})) ==
        Counts{{"app+10 app+20 app+30", 2}});
  CHECK(stacksOf(unwound(x86Samples({0x10021, 0, 0x10031}),
                         {{0x10, saving(frameOf(8), rbx, -16)}, {0x20, onRbx}, {0x30, firstFrame}})) ==
        Counts{{"app+10 app+20 app+30", 2}});
}

TEST_CASE("unwinding: what a signal interrupted is not stepped back") {
  const UnwindRule handlerReturn{.cfa = {rsp, true, 0}, .returnAddress = {rsp, true, 8}, .signalFrame = true};
  const Rules rules{{0x10, frameOf(8)}, {0x20, handlerReturn}, {0x30, frameOf(8)}, {0x40, firstFrame}};
  CHECK(stacksOf(unwound(x86Samples({0x10021, top + 32, 0x10030, 0, 0x10041}), rules)) ==
        Counts{{"app+10 app+20 app+30 app+40", 2}});
}

TEST_CASE("unwinding: frame pointers serve where there is no rule, and only there") {
  const PerfWriter writer = x86Samples({42, 0, 0x10021, 0x10031}, top + 8);
  CHECK(stacksOf(unwound(writer, {{0x20, frameOf(8)}, {0x30, firstFrame}})) ==
        Counts{{"app+10 app+20 app+30", 2}});
  CHECK(stacksOf(unwound(writer, {{0x10, frameOf(64)}})) == Counts{{"app+10", 2}});
}

TEST_CASE("unwinding: a frame pointer is not followed past what may be a return address") {
  CHECK(stacksOf(unwound(x86Samples({0x10051, 0, 0x10021, 0x10031}, top + 8), {})) == Counts{{"app+10", 2}});
}

TEST_CASE("unwinding: a CFA may be kept behind an array") {
  // The sample's rbp is 2, so the word is the third.
  const UnwindRule behindArray{.cfa = {rsp, true, 0, 8, rbp, 8}, .returnAddress = {cfa, true, -8}};
  CHECK(stacksOf(unwound(x86Samples({0, 0, top + 24, 0x10021}, 2),
                         {{0x10, behindArray}, {0x20, firstFrame}})) == Counts{{"app+10 app+20", 2}});
}

TEST_CASE("unwinding: a handler's own stack ends at the instruction that was interrupted") {
  const UnwindRule handlerReturn{.cfa = {rsp, true, 0}, .returnAddress = {rsp, true, 8}, .signalFrame = true};
  const Profile profile = unwound(x86Samples({0x10021, 0x7fff0000, 0x10030}),
                                  {{0x10, frameOf(8)}, {0x20, handlerReturn}, {0x30, frameOf(8)}});
  CHECK(stacksOf(profile) == Counts{{"app+10 app+20 app+30", 2}});
  CHECK_FALSE(problemOf(profile, Reason::StacksCutShort));
}

TEST_CASE("unwinding: no frame is made up") {
  CHECK(stacksOf(unwound(x86Samples({0xdeadbeef}), {{0x10, frameOf(8)}})) == Counts{{"app+10", 2}});
  CHECK(stacksOf(unwound(x86Samples({0x10021}), {{0x10, frameOf(8)}, {0x20, frameOf(0)}})) ==
        Counts{{"app+10 app+20", 2}});
  const Profile circle = unwound(x86Samples({top, 0x10021}, top), {});
  CHECK(stacksOf(circle) == Counts{{"app+10 app+20", 2}});
  CHECK(problemOf(circle, Reason::StacksCutShort)->cause.find("unwind information") != std::string::npos);
}

TEST_CASE("unwinding: a stack deeper than its copy is reported with a larger size") {
  const Profile profile = unwound(x86Samples(std::vector<uint64_t>(1024, 0x10021), 0, 8192),
                                  {{0x10, frameOf(4096)}, {0x20, frameOf(4096)}});
  CHECK(stacksOf(profile) == Counts{{"app+10 app+20 app+20", 2}});
  CHECK(problemOf(profile, Reason::StacksCutShort)->share == 1);
  CHECK(problemOf(profile, Reason::StacksCutShort)->remedy == "Record with --call-graph dwarf,32768.");
}

TEST_CASE("unwinding: the architecture is the recorded one, or else told by the registers") {
  PerfWriter writer = x86Samples({0x10021});
  const Rules rules{{0x10, frameOf(8)}, {0x20, firstFrame}};
  writer.architecture = "riscv64";
  CHECK(stacksOf(unwound(writer, rules)) == Counts{{"app+10", 2}});
  CHECK(problemOf(unwound(writer, rules), Reason::StacksCutShort)->cause.find("x86-64") != std::string::npos);

  PerfSample withAllRegisters;
  for (unsigned number = 0; number < 24; ++number)
    if (number < 12 || number >= 16) withAllRegisters.registers[number] = 0;
  CHECK(stacksOf(unwound(writer.sample(withAllRegisters, 0), rules, {.unfinished = true})) ==
        Counts{{"app+10 app+20", 2}});
}

TEST_CASE("unwinding: AArch64") {
  constexpr uint64_t signature = 0x003d'5a80'0000'0000;
  const UnwindRule leaf{.cfa = {armSp, false, 0}, .returnAddress = {x30, false, 0}};
  const UnwindRule framed = saving({.cfa = {armSp, false, 32}, .returnAddress = {cfa, true, -24}}, x29, -32);

  SUBCASE("through the link register and signed addresses") {
    CHECK(stacksOf(unwound(armSample({0, signature | 0x10031}, signature | 0x10021),
                           {{0x10, leaf}, {0x20, framed}, {0x30, firstFrame}})) ==
          Counts{{"app+10 app+20 app+30", 1}});
  }
  SUBCASE("a caller's link register is not known") {
    CHECK(stacksOf(unwound(armSample({0}, 0x10021), {{0x10, leaf}, {0x20, leaf}})) ==
          Counts{{"app+10 app+20", 1}});
  }
  SUBCASE("a frame pointer does not tell the stack pointer") {
    CHECK(stacksOf(unwound(armSample({top + 32, 0x10021, 0, 0x10099, 0, 0x10031}, 0),
                           {{0x20, framed}, {0x30, firstFrame}})) == Counts{{"app+10 app+20 app+30", 1}});
  }
  SUBCASE("a leaf's caller is added to a frame-pointer chain") {
    const PerfWriter writer = armSample({}, 0x10021, {0x10031});
    CHECK(stacksOf(unwound(writer, {{0x10, leaf}})) == Counts{{"app+10 app+20 app+30", 1}});
    CHECK(stacksOf(unwound(writer, {{0x10, framed}})) == Counts{{"app+10 app+30", 1}});
  }
}

}  // namespace heatline::test::perf_data
