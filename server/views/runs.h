#pragma once

#include "server/views/call_target.h"

namespace heatline {

/// The counted lines of a file, by their numbers in today's text.
std::map<uint32_t, const LineRuns*> runsIn(const ViewContext& view, const std::string& path);

/// Such as `ran 2,000 times · 1.20 µs per run · index 0…990`. `row` may be null.
std::string runsLabel(const ViewContext& view, const LineRuns& line, const LineStats* row);

/// Returns a few words on why a line has no number.
std::string uncountableReason(Uncountable reason);

/// One value of a variable, and how often it had it.
struct CommonValue {
  /// It is printable, and a string has its quotes.
  std::string label;
  /// A number's bits, or a string's bytes.
  std::optional<int64_t> number;
  std::string text;
  int64_t times = 0;
};

/// Returns the values that are sure to be the commonest, up to `limit`.
std::vector<CommonValue> commonestOf(const VariableValues& variable, size_t limit);

/// Such as "0…990", "true" or `"main" 50%`. It is empty if there are no values.
std::string valuesLabel(const VariableValues& variable);

/// Says in which runs the value is missing and why, or is empty.
std::string missingValuesLabel(const VariableValues& variable);

/// The range, the commonest values with their numbers of runs, and what is missing.
std::string valuesDetail(const VariableValues& variable);

/// These return a sentence if the profile shows that probes there will slow the program a great deal.
std::optional<std::string> hotProbeWarning(const ViewContext& view, const std::string& function);
std::optional<std::string> hotProbeWarning(const ViewContext& view, const std::string& path, uint32_t line,
                                           bool wholeFunction = false);

}  // namespace heatline
