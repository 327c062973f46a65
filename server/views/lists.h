#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/views/view_context.h"

namespace heatline {

/// A row of a list. Its figure and text are printable.
struct Item {
  /// "12.3%", or a change such as "−120 ms".
  std::string figure;
  /// A line's code or a function's name.
  std::string text;
  SourceLocation location;
  /// The count that the list is ranked by.
  Count count;
  double share = 0;
  Sums sums;
  /// The key and the raw symbol of the function that it is, or is in; empty if there is none.
  std::string function, symbol;
  bool inlined = false;
  /// Whether the call enters a function that is running already.
  bool recursive = false;
  /// In a list of calls: see Call. `via` is a printable name, or empty.
  Count restored;
  std::string via;
  /// A caller's calling lines, each with its own count.
  std::vector<Item> lines;
  /// A few words more, such as "256-bit vectors".
  std::string note;
  /// For a line: see keyOfLine.
  std::string lineKey;

  bool isMostlyRestored() const { return shareOf(restored, count) > 0.5; }
  /// Whether `count` is spread over more than the one line in `location`.
  bool isSpread() const { return !lines.empty() && (lines.size() > 1 || lines.front().count != count); }
};

/// In these a `limit` of 0 gives all. Without `everything`, each sample is charged to its innermost frame in
/// the workspace.
std::vector<Item> hotLines(const ViewContext& view, bool everything, size_t limit);
std::vector<Item> hotFunctions(const ViewContext& view, bool everything, size_t limit);

/// Returns the hot line ranked after or before today's `line`, or the hottest if `line` is not hot.
std::optional<Item> nextHotLine(const ViewContext& view, const std::string& path, uint32_t line,
                                bool backwards);

Item functionItem(const ViewContext& view, FunctionId function, const Count& count);
Item lineItem(const ViewContext& view, const FileStats& file, const LineStats& row, const Count& count);

}  // namespace heatline
