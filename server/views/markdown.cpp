#include "server/views/markdown.h"

#include <fmt/core.h>

#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/changes.h"
#include "server/views/summary.h"

namespace heatline {
namespace {

/// A bar ends a table's cell even within code.
std::string codeCell(const std::string& text) {
  std::string cell;
  for (const char letter : text.empty() ? "" : markdownCode(cutEnd(text, 80)))
    cell.append(letter == '|' ? "\\" : "").push_back(letter);
  return cell;
}

std::string markdownTable(const ViewContext& view, const char* figure, const std::vector<Item>& items) {
  std::string table = items.empty() ? "" : fmt::format("\n| {} | Where | Code |\n|--:|---|---|\n", figure);
  for (const Item& item : items) {
    const bool isShared = item.text != item.location.code || view.mayShareTextOf(item.location.path);
    table += fmt::format("| {} | {} | {} |\n", item.figure, codeCell(item.location.label),
                         codeCell(isShared ? item.text : functionLabel(item.symbol)));
  }
  return table;
}

}  // namespace

std::string markdownReport(const ViewContext& view, size_t limit) {
  std::string text;
  if (view.comparison == nullptr) {
    const std::vector<Item> lines = hotLines(view, false, limit);
    text = markdownText(joinedSummary(summaryOf(view.snapshot, nullptr))) + "\n" +
           markdownTable(view, "Share", lines.empty() ? hotFunctions(view, true, limit) : lines);
  } else {
    const Changes found = changes(view, limit);
    text =
        fmt::format("**{}: {}**\n{}{}", markdownText(printable(view.snapshot.event().plainName())),
                    markdownText(overallChangeLabel(*view.comparison)),
                    markdownTable(view, "Loss", found.losses.empty() ? found.functionLosses : found.losses),
                    markdownTable(view, "Gain", found.gains));
  }
  for (const Problem& problem : view.problems())
    if (problem.severity != Severity::Note)
      text += fmt::format("\n> {}\n", markdownText(printable(problem.cause)));
  return text;
}

}  // namespace heatline
