#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "resolver/core/variable.h"
#include "resolver/heat/frames.h"

namespace heatline {

/// One uprobe event to define.
struct PlannedEvent {
  /// See ProbeName.
  std::string name, binary;
  /// Each site, with the arguments that it fetches.
  std::vector<std::pair<FileOffset, std::string>> sites;
};

/// What one variable or member was at a line.
struct VariableValues {
  /// It has only a name if `whyNot` says why there are no values.
  Fetch fetch;
  std::string whyNot;
  FetchedValues values;
  /// The runs of the line, including those in which the value was not to be had.
  int64_t runs = 0;
  /// See Variable.
  std::string variable;
  uint32_t declaredLine = 0;
};

/// Why it cannot be told how often a line ran.
enum class Uncountable : uint8_t {
  None,
  Unrolled,
  Vectorised,
  Merged,
  NoCode,
  NoMarks,
  LoopHead,
  NoProbe,
  PartlyRecorded
};

/// A line and a column. Both are 0 for what is outside a function.
using SourcePosition = std::pair<uint32_t, uint32_t>;

/// The pairs of a function's statements that its optimised code can run one straight after the other.
using StatementSteps = std::set<std::pair<SourcePosition, SourcePosition>>;

struct LineRuns {
  /// An index into RunCounts::files. For `placed`, see Line.
  size_t file = 0;
  uint32_t line = 0, placed = 0;
  int64_t runs = 0;
  Uncountable whyNot = Uncountable::None;
  /// In optimised code, the source must confirm that the number is the line's. These are the column of the
  /// statement that was counted or 0 for an entry, and the first line of its function.
  std::optional<uint32_t> column;
  uint32_t definitionLine = 0;
  /// Whether unoptimised code was counted at the start of each turn of a loop.
  bool startsTurn = false;
  std::vector<VariableValues> values;
};

/// What the source text must agree with before the marks of an optimised function are trusted.
struct MarkedFunction {
  StatementSteps steps;
  /// The lines that it is inlined into, at any depth. Only their places are set.
  std::vector<LineRuns> inlinedAt;
};

/// How often some lines ran.
struct RunCounts {
  std::vector<SourceFile> files;
  /// By file and line.
  std::vector<LineRuns> lines;
  /// By file and LineRuns::definitionLine.
  std::map<std::pair<size_t, uint32_t>, MarkedFunction> functions;
  /// Whether hits were lost, so that each number is only a lower bound.
  bool isIncomplete = false;
};

}  // namespace heatline
