#include <sstream>

#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

// perf's numbers.
constexpr unsigned rbx = 1, rbp = 6, rsp = 7, rip = 8;

/// A moment in a real run of unwind.c: in a signal's handler, below libc's qsort.
struct Moment {
  explicit Moment(const fs::path& program) {
    const Words lines = linesIn(outputOf({program}));
    auto& registers = sample.registers;
    std::istringstream(lines[0]) >> std::hex >> registers[rip] >> registers[rsp] >> registers[rbp] >>
        registers[rbx];
    sample.ip = registers[rip];
    std::istringstream stack(lines[1]);
    for (uint64_t word = 0; stack >> std::hex >> word;) sample.stack.push_back(word);

    recording.event({.stackSize = 32'768});
    for (const std::string& line : lines) {
      if (!holds(line, " r-xp ") || !holds(line, "/")) continue;
      PerfMap map{line.substr(line.find('/'))};
      char dash = 0;
      std::string rights;
      std::istringstream(line) >> std::hex >> map.start >> dash >> map.size >> rights >> map.offset;
      map.size -= map.start;
      recording.map(map).buildId(map.path, Binutils(map.path).buildId());
    }
  }

  PerfWriter recording;
  PerfSample sample;
};

void checkWholeStack(const Report& report) {
  for (const char* line : {"@realigned=1", "@handler=1", "@interrupted=1", "@sort=1"})
    CHECK_MESSAGE(holds(report.total, line), report.total);
  CHECK(holds(report.json, "\"_start\""));
  CHECK(!holds(report.problems, "stacks"));
}

}  // namespace

TEST_SUITE("x86-64") {
  TEST_CASE("unwinding: through a realigned stack, a signal's frame and libc") {
    for (const char* name : {"eh-frame", "debug-frame"}) {
      CAPTURE(std::string(name));
      REQUIRE(holds(outputOf({"readelf", "-SW", fixture(name)}), ".debug_frame") == (name[0] == 'd'));
      Moment moment(fixture(name));
      checkWholeStack(Workbench().report(moment.recording.sample(moment.sample)));
    }
  }

  TEST_CASE("unwinding: out of a PLT stub, before and after its push") {
    // On entering a stub, the stack is as on entering a function.
    const fs::path program = fixture("eh-frame");
    for (const bool pushed : {false, true}) {
      Moment moment(program);
      PerfSample& sample = moment.sample;
      const uint64_t bias = sample.ip - Binutils(program).symbols().at("snapshot");
      sample.registers[rip] = sample.ip = bias + sectionOf(program, ".plt").address + 16 + (pushed ? 11 : 0);
      if (pushed) {
        sample.stack.insert(sample.stack.begin(), 0);
        sample.registers[rsp] -= 8;
      }
      const Report report = Workbench().report(moment.recording.sample(sample));
      CHECK(report.functions.ends_with("@plt=1"));
      checkWholeStack(report);
    }
  }
}

}  // namespace heatline::test::resolving
