#pragma once

#include <string>
#include <vector>

#include "resolver/resolver.h"

namespace heatline {

struct ProbeCommand {
  /// "perf", "bpftrace" or "tracefs".
  std::string tool;
  std::string label;
  /// The command as one line of shell text.
  std::string text;
};

/// Commands that put a probe on all sites of a line. They name offsets, so that no tool has to read DWARF.
/// With values, the uprobes of perf and tracefs also fetch the sites' variables.
std::vector<ProbeCommand> probeCommands(const BinaryProbes& binary, const ProbeLine& line,
                                        bool withValues = false);

}  // namespace heatline
