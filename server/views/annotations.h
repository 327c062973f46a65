#pragma once

#include <string>
#include <vector>

#include "server/views/view_context.h"

namespace heatline {

/// Lines count from 1, in today's text.
struct LineAnnotation {
  uint32_t line;
  const LineStats* row;
  std::string label;
  /// From 0 to 5.
  int heat;
  /// With a baseline whose cost here can be told.
  const Sums* baseline;
  std::optional<Change> change;
};

/// One definition, with all its template instances.
struct FunctionAnnotation {
  uint32_t line;
  /// Of the most expensive instance.
  std::string key, name;
  Sums sums;
  std::string label;
  /// Why its lines have no counts; empty if they have.
  std::string staleReason;
};

struct Annotations {
  /// Why no line of the file has a count; empty if any can have one.
  std::string staleReason;
  std::vector<LineAnnotation> lines;
  std::vector<FunctionAnnotation> functions;
  /// Whether there is a baseline, which a line whose old cost is unknown does not show.
  bool isComparison = false;
};

Annotations annotate(const ViewContext& view, const std::string& path);

/// A sentence about the function.
std::string staleReasonOf(const StaleFunction& function);

/// How hot something is that costs this part of what the hottest costs.
int heatLevel(double part);

}  // namespace heatline
