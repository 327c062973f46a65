#include "server/views/lists.h"

#include <algorithm>
#include <cmath>

#include "server/model/line_keys.h"
#include "server/text/labels.h"
#include "server/views/event_labels.h"

namespace heatline {
namespace {

/// Keeps the `limit` entries with the highest keys, in falling order. Equal ones keep their order.
template <class Entry>
void keepHighest(std::vector<Entry>& entries, size_t limit) {
  if (limit != 0 && entries.size() > limit) {
    std::vector<double> keys;
    keys.reserve(entries.size());
    for (const Entry& entry : entries) keys.push_back(entry.key);
    const auto last = keys.begin() + static_cast<ptrdiff_t>(limit) - 1;
    std::ranges::nth_element(keys, last, std::greater());
    std::erase_if(entries, [&](const Entry& entry) { return entry.key < *last; });
  }
  std::ranges::stable_sort(entries, std::greater(), &Entry::key);
  if (limit != 0 && entries.size() > limit) entries.resize(limit);
}

double magnitudeOf(const Count& count) { return std::abs(static_cast<double>(count.weight)); }

}  // namespace

Item functionItem(const ViewContext& view, FunctionId function, const Count& count) {
  const Frames& frames = view.snapshot.frames();
  const std::string& symbol = frames.functions[function].symbol;
  return {percentLabel(view.share(count)),
          functionLabel(symbol),
          view.locationOf(function),
          count,
          view.share(count),
          view.snapshot.heat.functions[function],
          frames.keyOf(function),
          symbol};
}

Item lineItem(const ViewContext& view, const FileStats& file, const LineStats& row, const Count& count) {
  Item item{percentLabel(view.share(count)),
            "",
            view.locationOf(*file.source, row.line),
            count,
            view.share(count),
            row.sums};
  if (row.function != noId<FunctionId>) {
    item.function = view.snapshot.frames().keyOfInstances(row.function);
    item.symbol = view.snapshot.frames().functions[row.function].symbol;
  }
  item.text = item.location.code.empty() ? functionLabel(item.symbol) : item.location.code;
  if (row.id != noId<LineId>) item.lineKey = keyOfLine(view.snapshot.frames(), row.id);
  return item;
}

std::vector<Item> hotLines(const ViewContext& view, bool everything, size_t limit) {
  const Metric metric = view.snapshot.ranking(everything);
  struct Ranked {
    double key;
    const FileStats* file;
    const LineStats* row;
  };
  std::vector<Ranked> ranked;
  for (const auto& [path, file] : view.snapshot.files)
    for (const LineStats& row : file.lines)
      if (const double key = magnitudeOf(row.sums[metric]); key > 0) ranked.push_back({key, &file, &row});
  keepHighest(ranked, limit);
  std::vector<Item> items;
  items.reserve(ranked.size());
  for (const auto& [key, file, row] : ranked) {
    Item& item = items.emplace_back(lineItem(view, *file, *row, row->sums[metric]));
    if (!view.snapshot.moreEvents.empty())
      item.note = eventsLabel(view, [&, id = row->id](const Heat& heat) { return heat.lines[id][metric]; });
  }
  return items;
}

std::vector<Item> hotFunctions(const ViewContext& view, bool everything, size_t limit) {
  const Heat& heat = view.snapshot.heat;
  const Metric metric = view.snapshot.ranking(everything);
  struct Ranked {
    double key;
    FunctionId id;
  };
  std::vector<Ranked> ranked;
  for (const FunctionId id : heat.functions.ids())
    if (const double key = magnitudeOf(heat.functions[id][metric]); key > 0) ranked.push_back({key, id});
  keepHighest(ranked, limit);
  std::vector<Item> items;
  items.reserve(ranked.size());
  for (const auto& [key, id] : ranked) items.push_back(functionItem(view, id, heat.functions[id][metric]));
  return items;
}

std::optional<Item> nextHotLine(const ViewContext& view, const std::string& path, uint32_t line,
                                bool backwards) {
  constexpr size_t tourLength = 100;
  std::vector<Item> items = hotLines(view, false, tourLength);
  std::erase_if(items, [](const Item& item) { return !item.location.line; });
  if (items.empty()) return std::nullopt;
  const auto here = std::ranges::find_if(
      items, [&](const Item& item) { return item.location.path == path && item.location.line == line; });
  if (here == items.end()) return items.front();
  return items[(here - items.begin() + (backwards ? items.size() - 1 : 1)) % items.size()];
}

}  // namespace heatline
