#include <nlohmann/json.hpp>

#include "resolver/support/error.h"
#include "server/cli/context.h"
#include "server/compare/verdict.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/annotations.h"
#include "server/views/changes.h"
#include "server/views/lists.h"
#include "server/views/markdown.h"
#include "server/views/summary.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

using Fit = Column::Fit;

const char* amountTitle(const ViewContext& view) {
  const Event& event = view.snapshot.event();
  return event.isWait ? "time" : event.isShownByWeight() ? "bytes" : "samples";
}

/// The cells that every ranking starts with. Bars are measured against its first row.
std::vector<Cell> rankCells(const ViewContext& view, const Item& item, const Item& first) {
  const double part = shareOf(item.count, first.count);
  const Style heat = heatStyle(heatLevel(part));
  return {{item.figure, heat},
          {bar(part), heat},
          {view.snapshot.event().isShownByWeight() ? view.weightLabel(item.count)
                                                   : numberLabel(item.count.samples)},
          {percentLabel(view.share(item.sums.total)), Style::Dim}};
}

/// The columns of a list that is ranked by `sum`.
std::vector<Column> rankingColumns(const ViewContext& view, const std::string& sum) {
  return {{sum},           {"", Fit::Left},     {amountTitle(view)}, {"total"},
          {"", Fit::Left}, {"", Fit::CutStart}, {"", Fit::CutEnd}};
}

void printLines(const Context& context, const ViewContext& view, const std::vector<Item>& items,
                const char* sum) {
  std::vector<std::vector<Cell>> rows;
  for (const Item& item : items) {
    std::vector<Cell>& row = rows.emplace_back(rankCells(view, item, items.front()));
    row.insert(row.end(), {{item.note},
                           {item.location.label, Style::Place},
                           {item.text, item.location.code.empty() ? Style::Dim : Style::Plain}});
  }
  context.terminal.table(rankingColumns(view, sum), rows);
}

void printOwnLines(const Context& context, const ViewContext& view, const std::vector<Item>& items) {
  context.terminal.heading("Your lines",
                           view.snapshot.event().isWait
                               ? "by waiting time; leave out an idle one with --without FILE:LINE"
                               : "each charged with the library code that it calls or inlines");
  printLines(context, view, items, labelOf(Metric::Own));
}

void printRankings(const Context& context, const ViewContext& view) {
  const size_t limit = context.options.limit;
  const std::vector<Item> own = hotLines(view, false, limit), all = hotLines(view, true, limit);
  const auto same = [](const Item& a, const Item& b) {
    return a.location.label == b.location.label && a.count == b.count;
  };
  if (!std::ranges::equal(own, all, same)) printOwnLines(context, view, own);
  // All waits end in the scheduler.
  if (view.snapshot.event().isWait && !own.empty()) return;
  if (!all.empty()) {
    context.terminal.heading("Hottest lines");
    printLines(context, view, all, "self");
  }

  const std::vector<Item> functions = hotFunctions(view, true, limit);
  std::vector<std::vector<Cell>> rows;
  for (const Item& item : functions) {
    std::vector<Cell>& row = rows.emplace_back(rankCells(view, item, functions.front()));
    row.insert(row.end(), {{item.text}, {item.location.label, Style::Place}});
  }
  if (rows.empty()) return;
  context.terminal.heading("Hottest functions");
  context.terminal.table(
      {{"self"}, {"", Fit::Left}, {amountTitle(view)}, {"total"}, {"", Fit::CutStart}, {"", Fit::CutStart}},
      rows);
}

void printHottestLoops(const Context& context, const ViewContext& view) {
  const std::vector<const HotLoop*> loops = hottestLoops(view, true, context.options.limit);
  std::vector<std::vector<Cell>> rows;
  for (const HotLoop* loop : loops) {
    const Item item = loopItem(view, *loop);
    std::vector<Cell>& row = rows.emplace_back(rankCells(view, item, loopItem(view, *loops.front())));
    row.insert(row.end(), {{item.note}, {item.location.label, Style::Place}, {item.text}});
  }
  context.terminal.heading("Hottest loops", rows.empty() ? "none has samples" : "each with its inner loops");
  if (!rows.empty()) context.terminal.table(rankingColumns(view, "self"), rows);
}

void printChanges(const Context& context, const ViewContext& view) {
  const Changes found = changes(view, context.options.limit);
  const auto print = [&](const char* title, const char* note, const std::vector<Item>& items, Style style) {
    std::vector<std::vector<Cell>> rows;
    rows.reserve(items.size());
    for (const Item& item : items)
      rows.push_back({{item.figure, style}, {item.location.label, Style::Place}, {item.text}});
    if (rows.empty()) return;
    context.terminal.heading(title, note);
    context.terminal.table({{}, {"", Fit::CutStart}, {"", Fit::CutEnd}}, rows);
  };
  if (found.gains.empty() && found.losses.empty())
    context.terminal.heading("No line that can be compared has changed by more than noise.");
  print("Gains", "", found.gains, Style::Good);
  print("Losses", "", found.losses, Style::Bad);
  print("Gains by function", "", found.functionGains, Style::Good);
  print("Losses by function", "", found.functionLosses, Style::Bad);
  print("In the baseline", "cost that has no line today", found.unmatched, Style::Plain);
}

void printThreads(const Context& context, const Snapshot& snapshot) {
  std::vector<std::vector<Cell>> rows;
  size_t notable = 0;
  for (const FilterChoice& choice : filterChoices(snapshot))
    if (choice.filter.tid && (context.options.limit == 0 || rows.size() < context.options.limit)) {
      rows.push_back({{choice.label}, {choice.detail, Style::Dim}});
      if (choice.share >= 0.01 || rows.size() > 5) ++notable;
    }
  // The shell that started a program is not worth a table.
  if (notable < 2 || snapshot.filter != SampleFilter()) return;
  context.terminal.heading("Threads", "choose with --tid, --pid or --comm");
  context.terminal.table({{"", Fit::CutEnd}, {}}, rows);
}

void printReport(Context& context, const ViewContext& view) {
  context.printHeader(view);
  if (view.comparison != nullptr) printChanges(context, view);
  printRankings(context, view);
  if (context.options.loops) printHottestLoops(context, view);
  printThreads(context, view.snapshot);
  context.printClosing(view);
}

/// Markdown gets the verdict too, since its readers do not see the status.
bool failsBuild(const ViewContext& view, const Options& options) {
  const auto tell = [&](std::string_view verdict) {
    if (options.format == "markdown" && !options.json) fmt::print("{}\n\n", verdict);
  };
  try {
    const bool hasFailed = hasRegressed(*view.comparison, *options.failAbove);
    tell(fmt::format("### {} the limit of +{}%", hasFailed ? "Failed: above" : "Passed: not surely above",
                     *options.failAbove));
    return hasFailed;
  } catch (const Error& error) {
    tell("### No verdict\n\n" + markdownText(printable(error.what())));
    throw;
  }
}

}  // namespace

void printHottestLines(const Context& context, const ViewContext& view) {
  view.snapshot.heat.own ? printOwnLines(context, view, hotLines(view, false, context.options.limit))
                         : printRankings(context, view);
}

int report(Context& context) {
  const ViewContext view = context.load({.loops = context.options.loops});
  const Options& options = context.options;
  // A comparison that cannot be trusted prints nothing that could pass for a result.
  const bool hasFailed = options.failAbove && failsBuild(view, options);
  if (options.json)
    printJsonObject([&](protocol::JsonText& out) { wire::writeReport(out, view, options.limit); });
  else if (options.format == "markdown")
    fmt::print("{}", markdownReport(view, options.limit));
  else
    printReport(context, view);
  if (!hasFailed) return 0;

  std::fflush(stdout);
  fmt::print(stderr, "heatline: the cost rose by more than {}%: {}\n", *options.failAbove,
             overallChangeLabel(*view.comparison));
  const Changes found = changes(view, 3);
  for (const Item& loss : found.losses.empty() ? found.functionLosses : found.losses)
    fmt::print(stderr, "  {}  {}\n", loss.figure,
               loss.location.line ? loss.location.label : functionLabel(loss.symbol));
  return 3;
}

}  // namespace heatline::cli
