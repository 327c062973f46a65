#pragma once

#include <doctest/doctest.h>

#include <set>

#include "tests/resolver/fixtures.h"
#include "tests/support/programs.h"
#include "tests/support/scratch.h"

/// Tests that run the built program on the fixtures. A source line is written as its marker, "@leaf", and as
/// "chain.c:12" where it has none.
namespace heatline::test::resolving {

/// One answer of `heatline resolve`.
struct Answer {
  /// "leaf @leaf < outer @outer", from the innermost frame.
  std::string chain;
  /// "chain.h:12" for each frame with a line, as Binutils gives them.
  Words places;
  std::string address, object, reason, message;
  uint64_t samples = 0;
  std::vector<int32_t> pids;
  std::vector<Answer> candidates;
};

/// `heatline report`. Counts read "@leaf=3 @plain=1", sorted, without zeros.
struct Report {
  std::string self, total, functions, unresolved;
  /// The codes but few-samples, which every recording here has.
  std::string problems;
  std::map<std::string, std::string> messages;
  std::set<std::string> files;
  std::string json, log;
};

/// A machine of its own: `home` is HOME and `work` the workspace.
class Workbench : public Scratch {
public:
  Workbench();

  std::map<std::string, std::string> environment;

  Outcome heatline(const Words& arguments, const std::string& input = "") const;
  /// Writes work/perf.data, which the others then read.
  void record(const PerfWriter& recording) const;
  Report report(const Words& options = {}) const;
  Report report(const PerfWriter& recording, const Words& options = {}) const;
  std::vector<Answer> resolveAll(const Words& texts, const Words& options = {}) const;
  Answer resolve(const std::string& text, const Words& options = {}) const;
  /// The chain in `binary` at the SPOT(name) of `original`, of which it is a copy.
  std::string chainAt(const std::string& name, const fs::path& binary, const fs::path& original = {}) const;

  /// Runs objcopy, and gives the path of its output.
  fs::path objcopy(const Words& options, const fs::path& from, const fs::path& name) const;
  fs::path stripped(const fs::path& from, const fs::path& name) const;
  fs::path debugFile(const fs::path& from, const fs::path& name) const;
};

}  // namespace heatline::test::resolving
