#include "tests/resolver/fixtures.h"

#include <fmt/core.h>

#include <sstream>
#include <stdexcept>

#include "tests/support/programs.h"
#include "tests/support/scratch.h"

namespace heatline::test::resolving {

fs::path fixture(const std::string& name) { return fs::canonical(fs::path(HEATLINE_FIXTURES) / name); }

fs::path fixtureSource(const std::string& name) { return fs::path(HEATLINE_FIXTURE_SOURCES) / name; }

uint64_t spot(const fs::path& binary, const std::string& name) {
  // Starting programs is most of these tests' time.
  static std::map<std::string, Words> symbolsByContent;
  Words& symbols = symbolsByContent[contentOf(binary)];
  if (symbols.empty()) symbols = linesIn(outputOf({"nm", "--numeric-sort", binary}));
  for (const std::string& line : symbols)
    if (holds(line, " at_" + name + ".")) return std::stoull(line, nullptr, 16);
  throw std::runtime_error(fmt::format("{} has no SPOT({})", binary.string(), name));
}

Words addressesIn(const fs::path& binary, const std::string& part) {
  for (const std::string& line : linesIn(outputOf({"nm", "--print-size", "--defined-only", binary}))) {
    uint64_t start = 0, size = 0;
    if (!holds(line, part) || !(std::istringstream(line) >> std::hex >> start >> size)) continue;
    Words addresses;
    for (uint64_t offset = 0; offset < size; ++offset) addresses.push_back(hex(start + offset));
    return addresses;
  }
  throw std::runtime_error(fmt::format("{} has no function {}", binary.string(), part));
}

SectionHeader sectionOf(const fs::path& binary, const std::string& name) {
  const std::string table = outputOf({"readelf", "-SW", binary});
  std::istringstream row(table.substr(table.find("] " + name + " ")));
  SectionHeader header{};
  std::string skipped;
  row >> skipped >> skipped >> skipped >> std::hex >> header.address >> header.offset >> header.size;
  return header;
}

std::string hex(uint64_t number) { return fmt::format("{:#x}", number); }

bool holds(const std::string& text, const std::string& part) { return text.find(part) != text.npos; }

fs::path buildIdPath(const fs::path& binary) {
  return ".build-id/" + Binutils(binary).buildId().insert(2, "/");
}

PerfWriter flatRecording() {
  return PerfWriter().event({.fields = PerfEvent().fields & ~uint64_t{PERF_SAMPLE_CALLCHAIN}});
}

PerfWriter processOf(const fs::path& binary, const fs::path& path) {
  const Binutils tools(binary);
  PerfMap map = tools.mapping(loadBias);
  map.path = path;
  PerfWriter writer = flatRecording();
  if (const std::string id = tools.buildId(); !id.empty()) writer.buildId(path, id);
  return writer.map(map);
}

PerfWriter leafSamples(const fs::path& binary, const fs::path& path) {
  return processOf(binary, path).sample({loadBias + spot(binary, "leaf")}, 3);
}

}  // namespace heatline::test::resolving
