#include "server/views/lists.h"

#include <algorithm>
#include <cmath>

#include "server/text/labels.h"

namespace heatline {
namespace {

struct RankedRow {
  double key;
  const FileRows* file;
  const LineRow* row;
};

/// The first `limit` by falling key. Equal ones keep their order.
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

/// `keyOf` gives 0 for a row that is no entry.
template <class KeyOf>
std::vector<RankedRow> rankRows(const Snapshot& snapshot, size_t limit, KeyOf keyOf) {
  std::vector<RankedRow> ranked;
  for (const auto& [path, file] : snapshot.files)
    for (const LineRow& row : file.lines)
      if (const double key = keyOf(file, row); key > 0) ranked.push_back({key, &file, &row});
  keepHighest(ranked, limit);
  return ranked;
}

double magnitudeOf(const Count& count) { return std::abs(static_cast<double>(count.weight)); }

}  // namespace

Item functionItem(const Scene& scene, FunctionId function, const Count& count) {
  const Frames& frames = scene.snapshot.frames();
  const std::string& symbol = frames.functions[function].symbol;
  return {percentLabel(scene.share(count)),
          functionLabel(symbol),
          scene.spotOf(function),
          count,
          scene.share(count),
          scene.snapshot.heat.functions[function],
          frames.keyOf(function),
          symbol};
}

Item lineItem(const Scene& scene, const FileRows& file, const LineRow& row, const Count& count) {
  Item item{percentLabel(scene.share(count)),
            "",
            scene.spotOf(*file.source, row.line),
            count,
            scene.share(count),
            row.sums};
  if (row.function != noId<FunctionId>) {
    item.function = scene.snapshot.frames().keyOf(row.function);
    item.symbol = scene.snapshot.frames().functions[row.function].symbol;
  }
  item.text = item.spot.code.empty() ? functionLabel(item.symbol) : item.spot.code;
  return item;
}

std::vector<Item> hotLines(const Scene& scene, bool everything, size_t limit) {
  const auto sum = scene.snapshot.ranking(everything);
  std::vector<Item> items;
  for (const auto& [key, file, row] :
       rankRows(scene.snapshot, limit,
                [&](const FileRows&, const LineRow& row) { return magnitudeOf(row.sums.*sum); }))
    items.push_back(lineItem(scene, *file, *row, row->sums.*sum));
  return items;
}

std::vector<Item> hotFunctions(const Scene& scene, bool everything, size_t limit) {
  const Heat& heat = scene.snapshot.heat;
  const auto sum = scene.snapshot.ranking(everything);
  struct Ranked {
    double key;
    FunctionId id;
  };
  std::vector<Ranked> ranked;
  for (const FunctionId id : heat.functions.ids())
    if (const double key = magnitudeOf(heat.functions[id].*sum); key > 0) ranked.push_back({key, id});
  keepHighest(ranked, limit);
  std::vector<Item> items;
  items.reserve(ranked.size());
  for (const auto& [key, id] : ranked) items.push_back(functionItem(scene, id, heat.functions[id].*sum));
  return items;
}

std::optional<Item> nextHotLine(const Scene& scene, const std::string& path, uint32_t line, bool backwards) {
  constexpr size_t tourLength = 100;
  std::vector<Item> items = hotLines(scene, false, tourLength);
  std::erase_if(items, [](const Item& item) { return !item.spot.line; });
  if (items.empty()) return std::nullopt;
  const auto here = std::ranges::find_if(
      items, [&](const Item& item) { return item.spot.path == path && item.spot.line == line; });
  if (here == items.end()) return items.front();
  return items[(here - items.begin() + (backwards ? items.size() - 1 : 1)) % items.size()];
}

}  // namespace heatline
