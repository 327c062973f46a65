#pragma once

#include <string>
#include <vector>

#include "server/compare/comparison.h"

/// Sentences about a whole snapshot. All are printable.
namespace heatline {

/// The parts of "cpu-clock · 1,234 samples · 98.2% on lines", with the filter and the change where there is
/// one.
std::vector<std::string> summaryOf(const Snapshot& snapshot, const Comparison* comparison);

/// Joins the parts of a summary into one line.
std::string joinedSummary(const std::vector<std::string>& parts);

/// "thread 12, through parse", or empty.
std::string filterLabel(const Snapshot& snapshot);

/// "−1.20 s (−32.0%) against perf.data.old".
std::string overallChangeLabel(const Comparison& comparison);

/// A few words for a status bar on a problem of Severity::Error, or empty.
std::string headlineOf(const Problem& problem);

/// What share of the samples reached source lines, and why the rest did not.
std::string coverageOf(const Snapshot& snapshot);

/// For each object, the files that were tried and what came of each, and perhaps the arithmetic for one of
/// its addresses. Lines end in a newline.
std::string searchLogOf(const SymbolizedProfile& symbolized, bool withArithmetic);

struct FilterChoice {
  std::string label, detail;
  SampleFilter filter;
  double share = 0;
};
/// The commands, processes and threads that a filter could choose, the busiest of each first.
std::vector<FilterChoice> filterChoices(const Snapshot& snapshot);

}  // namespace heatline
