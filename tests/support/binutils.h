#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tests/support/perf_writer.h"

namespace heatline::test {

/// What GNU binutils, which share no code with heatline, say of a binary.
class Binutils {
public:
  /// `prefix` chooses a cross toolchain's programs, as in "aarch64-linux-gnu-".
  explicit Binutils(std::filesystem::path binary, std::string prefix = "");

  const std::filesystem::path& path() const { return path_; }
  /// In hexadecimal; empty without one.
  std::string buildId() const;
  /// By mangled name.
  std::map<std::string, uint64_t> symbols() const;

  /// The address of each instruction but padding, with its inline chain as "FILE:LINE" of base names,
  /// innermost first.
  const std::map<uint64_t, std::vector<std::string>>& chains();
  /// The first instruction whose innermost line is `place`. Throws if there is none.
  uint64_t addressOf(const std::string& place);

  /// The executable segment as the kernel would map it, with the ELF addresses moved by `bias`.
  PerfMap mapping(uint64_t bias) const;

private:
  std::filesystem::path path_;
  std::string prefix_;
  std::map<uint64_t, std::vector<std::string>> chains_;
};

struct Stack {
  /// "FILE:LINE", innermost first; each is a frame of its own.
  std::vector<std::string> places;
  size_t samples = 1;
  int32_t tid = testPid;
};

/// A recording of the binary with these stacks, a millisecond of cpu-clock for each sample.
PerfWriter recordingOf(Binutils& binary, const std::vector<Stack>& stacks);

}  // namespace heatline::test
