#include <random>

#include "resolver/resolver.h"
#include "resolver/support/error.h"
#include "tests/resolver/unread_sources.h"
#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

/// Samples all over `app`, a copy of `built`, and five in a second binary that stays whole.
PerfWriter besideWholeBinary(const fs::path& built, const fs::path& app) {
  constexpr uint64_t otherBias = 0x7f00'0000'0000;
  const Binutils other(fixture("gcc-names"));
  PerfWriter recording = processOf(built, app);
  const SectionHeader text = sectionOf(built, ".text");
  for (uint64_t offset = 0; offset < text.size; offset += 4)
    recording.sample({loadBias + text.address + offset});
  return recording.map(other.mapping(otherBias))
      .buildId(other.path(), other.buildId())
      .sample({otherBias + spot(other.path(), "operator")}, 5);
}

}  // namespace

TEST_CASE("damage: a file that is cut short or no binary costs its own lines") {
  const Workbench bench;
  const std::string whole = contentOf(fixture("gcc"));
  bench.record(besideWholeBinary(fixture("gcc"), bench / "app"));
  for (const std::string& bytes :
       {std::string(), std::string("#!/bin/sh\n"), whole.substr(0, 40), whole.substr(0, 200),
        whole.substr(0, whole.size() / 2), whole.substr(0, whole.size() - 1)}) {
    CAPTURE(bytes.size());
    bench.write("app", bytes);
    const Report report = bench.report();
    CHECK(report.self == "@operator=5");
    CHECK(report.problems == "bad-binary");
  }
}

TEST_CASE("damage: an unreadable section leaves the symbols") {
  const Workbench bench;
  for (const auto& [compression, name] : {std::pair("none", ".debug_info"),
                                          {"none", ".debug_line"},
                                          {"zlib", ".debug_info"},
                                          {"zstd", ".debug_info"}}) {
    CAPTURE(std::string(compression) + name);
    const fs::path app =
        bench.objcopy({std::string("--compress-debug-sections=") + compression}, fixture("gcc"), "app");
    bench.write("app", contentOf(app).replace(sectionOf(app, name).offset + 4, 40, 40, '\xff'));
    const Report report =
        bench.report(processOf(fixture("gcc"), app).sample({loadBias + spot(fixture("gcc"), "plain")}, 3));
    CHECK(report.unresolved == "bad-binary=3");
    CHECK(report.functions == "outer=3");
  }
}

TEST_CASE("damage: seeded changes to any table never end the run") {
  const Workbench bench;
  std::mt19937 random(20240229);
  for (const char* name : {"gcc", "gcc-dwarf4", "gcc-lto"}) {
    const std::string whole = contentOf(fixture(name));
    std::vector<SectionHeader> targets{{0, 0, 1024}, {0, whole.size() - 2048, 2048}};
    for (const char* section :
         {".debug_info", ".debug_abbrev", ".debug_line", ".debug_aranges", ".symtab", ".rela.plt"})
      targets.push_back(sectionOf(fixture(name), section));
    bench.record(besideWholeBinary(fixture(name), bench / "app"));
    for (size_t round = 0; round < 32; ++round) {
      const SectionHeader& target = targets[round % targets.size()];
      std::string bytes = whole;
      for (unsigned changes = 1 + random() % 12; changes > 0; --changes)
        bytes[target.offset + random() % target.size] =
            static_cast<char>(random() % 3 == 0 ? 0xff : random());
      bench.write("app", bytes);
      CAPTURE(std::string(name));
      CAPTURE(round);
      CHECK(holds(bench.report().self, "@operator=5"));
    }
  }
}

TEST_CASE("damage: a binary that changes while it is open") {
  const Workbench bench;
  const fs::path app = bench.copy(fixture("gcc"), "app");
  const Environment environment{.sources = unreadSources()};
  Resolver resolver(1);
  const Resolver::AddressLookup lookUp = resolver.addresses({app}, nullptr, environment);
  REQUIRE(lookUp("outer").front().frames.back().line != 0);
  const std::string elsewhere = hex(spot(app, "namesake"));

  SUBCASE("replaced, it serves on") {
    fs::rename(bench.copy(fixture("gcc-rebuilt"), "next"), app);
    CHECK(lookUp(elsewhere).front().frames.front().symbol == "hidden");
  }
  SUBCASE("written over, it is refused") {
    fs::resize_file(app, 0);
    CHECK_THROWS_WITH_AS(lookUp(elsewhere), doctest::Contains("was written over"), Error);
  }
}

}  // namespace heatline::test::resolving
