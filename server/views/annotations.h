#pragma once

#include <string>
#include <vector>

#include "server/views/scene.h"

namespace heatline {

/// Lines count from 1, in today's text.
struct LineAnnotation {
  uint32_t line;
  const LineRow* row;
  std::string label;
  /// From 0 to 5.
  int heat;
  /// With a baseline.
  std::optional<Change> change;
};

/// One definition, with all its template instances.
struct FunctionAnnotation {
  uint32_t line;
  /// Of the most expensive instance.
  std::string key, name;
  Sums sums;
  std::string label;
};

struct Annotations {
  /// Empty unless the file changed in ways that were not seen.
  std::string staleReason;
  std::vector<LineAnnotation> lines;
  std::vector<FunctionAnnotation> functions;
};

Annotations annotate(const Scene& scene, const std::string& path);

/// How hot something is that costs this part of what the hottest costs.
int heatLevel(double part);

}  // namespace heatline
