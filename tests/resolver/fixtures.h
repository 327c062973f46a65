#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/binutils.h"

/// The built programs of tests/fixtures: what is in them, and recordings of them.
namespace heatline::test::resolving {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr uint64_t loadBias = 0x5555'5555'0000;
/// What the instruction at SPOT(leaf) is in every build of chain.c.
inline const std::string leafChain = "leaf @leaf < middle @middle < outer @outer";

fs::path fixture(const std::string& name);
fs::path fixtureSource(const std::string& name);

/// The ELF address of the first SPOT(name).
uint64_t spot(const fs::path& binary, const std::string& name);
/// Each address in the first function whose symbol holds `part`.
Words addressesIn(const fs::path& binary, const std::string& part);

struct SectionHeader {
  uint64_t address, offset, size;
};
SectionHeader sectionOf(const fs::path& binary, const std::string& name);

std::string hex(uint64_t number);
bool holds(const std::string& text, const std::string& part);
/// Where a .build-id tree keeps the files of this build, without an ending.
fs::path buildIdPath(const fs::path& binary);

/// A recording without call stacks, and nothing in it yet.
PerfWriter flatRecording();
/// The same of a process that had `binary` at `path`, loaded at loadBias.
PerfWriter processOf(const fs::path& binary, const fs::path& path);
/// The same with three samples at SPOT(leaf).
PerfWriter leafSamples(const fs::path& binary, const fs::path& path);

}  // namespace heatline::test::resolving
