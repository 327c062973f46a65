#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/binutils.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace heatline::test {

/// A marker's line as the protocol counts it, from 0.
int lineOf(const std::string& text, const std::string& marker);
/// Throws if `old` is not there.
std::string replaced(std::string text, const std::string& old, const std::string& now);

/// A workspace with the program app.c, which includes a header from outside. Places are named by markers.
struct Project {
  static const std::string original;
  /// 1,000 samples, a millisecond apart.
  static const std::vector<Stack> usualStacks;
  /// What they add up to on the lines of app.c, by marker.
  static const Json usualTotals;

  Project();

  void save(const std::string& text) const;
  void build(const std::string& compiler = "cc");
  /// The places of the stacks are markers, in the text that was built last.
  PerfWriter recording(std::vector<Stack> stacks = usualStacks) const;
  /// Both put the whole file in place at once.
  void record(const std::vector<Stack>& stacks = usualStacks, const std::string& name = "perf.data") const;
  void put(const std::string& name, const std::string& bytes) const;
  Project& recorded();

  Scratch scratch;
  const std::filesystem::path root = scratch / "my prójèct+1", source = root / "app.c", binary = root / "app";
  std::string compiled;
};

}  // namespace heatline::test
