#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heatline::cli {

/// The command line, as it was typed. Each subcommand has some of these.
struct Options {
  /// The profiles named with --profile, and those named as operands.
  std::vector<std::string> profiles, operands;
  /// The file, function or line that the subcommand is about; or its addresses.
  std::string target;
  std::vector<std::string> addresses;

  std::vector<std::string> events, baselines, without;
  std::vector<int32_t> withoutThreads;
  std::optional<int32_t> pid, tid;
  std::string command, through;
  std::optional<double> from, to, drift;
  bool asRecorded = false;

  std::vector<std::string> binaries, debugDirs, sourceMap;
  std::string sysroot, kallsyms;
  bool debuginfod = false, noCache = false;

  bool json = false;
  size_t limit = 10;
  std::string color = "auto", compareBy = "weight";
  bool showStale = false;
  int verbosity = 0;
  unsigned threads = 0;

  std::optional<uint32_t> context;
  unsigned depth = 1, slices = 60;
  bool ownCode = false, all = false, loops = false;
  std::string syntax = "att";
  bool variables = false, commands = false, values = false;
  std::string output, format;
  bool force = false, clear = false, idle = false, noSource = false;
  std::optional<double> failAbove;
  std::vector<std::string> toIndex;

  /// What `record` runs or attaches to, and the options that it hands to perf.
  std::vector<std::string> program, perfOptions;
  std::string attachTo;
  bool waits = false, callgrind = false;
  std::vector<std::string> probes;
};

}  // namespace heatline::cli
