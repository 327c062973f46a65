#pragma once

#include <string>
#include <vector>

#include "server/views/loops.h"

namespace heatline {

/// Lines count from 1, in today's text.
struct LineAnnotation {
  uint32_t line;
  const LineStats* row;
  std::string label;
  /// From 0 to 5.
  int heat;
  /// The baseline's sums. They are only there if the line's old cost is known.
  const Sums* baseline;
  std::optional<Change> change;
  /// Null unless its runs were counted.
  const LineRuns* runs = nullptr;
};

/// One definition, with all its template instances.
struct FunctionAnnotation {
  uint32_t line;
  /// The key of all instances, and the name of the most expensive one.
  std::string key, name;
  Sums sums;
  std::string label;
  /// Explains why the function's lines have no counts. It is empty if they have counts.
  std::string staleReason;
};

struct Annotations {
  /// Why no line of the file has a count; empty if any can have one.
  std::string staleReason;
  std::vector<LineAnnotation> lines;
  std::vector<FunctionAnnotation> functions;
  /// Whether there is a baseline. The lines cannot tell, since their old cost may be unknown.
  bool isComparison = false;
  std::vector<LoopAnnotation> loops;
  /// What the lines are of. It may be null if there are none.
  const Snapshot* snapshot = nullptr;
  /// See RunCounts::isIncomplete.
  bool areRunsIncomplete = false;
};

Annotations annotate(const ViewContext& view, const std::string& path);

/// Returns a sentence that explains why the function's lines have no counts.
std::string staleReasonOf(const StaleFunction& function);

/// Returns the heat level for a cost that is this fraction of the hottest cost.
int heatLevel(double part);

}  // namespace heatline
