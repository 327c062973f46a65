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

/// For a function of the baseline's: its file, and what its lines without a baseline cost today.
std::string rewrittenLabel(const Scene& scene, const std::string& path, const std::string& symbol) {
  const Snapshot& snapshot = scene.snapshot;
  Count today;
  if (const FileRows* file = snapshot.file(path))
    for (const LineRow& row : file->lines)
      if (!row.baseline.total && row.function != noId<FunctionId> &&
          snapshot.frames().functions[row.function].symbol == symbol)
        today += row.sums.*snapshot.ranking(false);
  return pathLabel(path, snapshot.roots()) + (today ? ", " + scene.weightLabel(today) + " on new lines" : "");
}

std::vector<Item> changedLines(const Scene& scene, Count Sums::* sum, double sign, size_t limit) {
  const Snapshot& snapshot = scene.snapshot;

  const auto keyOf = [&](const FileRows& file, const LineRow& row) -> double {
    if (snapshot.heat.own && !file.source->own) return 0;
    const Change change = snapshot.changeOf(row, sum, scene.look);
    return change.isReal ? change.difference * sign : 0;
  };
  std::vector<Item> items;
  for (const auto& [key, file, row] : rankRows(snapshot, limit, keyOf)) {
    items.push_back(lineItem(scene, *file, *row, row->sums.*sum));
    items.back().figure = snapshot.changeLabel(snapshot.changeOf(*row, sum, scene.look), scene.look);
  }
  return items;
}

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
            scene.spotOf(*file.source, row.number),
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

Changes changes(const Scene& scene, size_t limit) {
  const Snapshot& snapshot = scene.snapshot;
  if (!snapshot.baseline) return {};
  const auto changedBy = [&](Count Sums::* sum) {
    return Changes{changedLines(scene, sum, -1, limit), changedLines(scene, sum, 1, limit)};
  };
  Changes changes = changedBy(snapshot.ranking(false));
  // When the costly lines were rewritten, the change shows only in the lines that call them.
  if (changes.gains.empty() && changes.losses.empty()) changes = changedBy(&Sums::total);
  const Frames& old = snapshot.baseline->run->recording->frames;
  Count rest;
  for (const auto& [id, count] : snapshot.baseline->unmatched) {
    const Function& function = old.functions[id];
    // Every run has other stray samples in the kernel and in stripped libraries.
    const bool isStray =
        function.definition == noId<LineId> && shareOf(count, snapshot.baseline->heat.all) < 0.01;
    if (isStray || (limit != 0 && changes.unmatched.size() == limit)) {
      rest += count;
      continue;
    }
    Item item{scene.weightLabel(count),
              functionLabel(function.symbol),
              {},
              count,
              shareOf(count, snapshot.baseline->heat.all)};
    if (function.definition != noId<LineId>)
      item.spot.label =
          rewrittenLabel(scene, old.files[old.lines[function.definition].file].path, function.symbol);
    changes.unmatched.push_back(std::move(item));
  }
  if (rest)
    changes.unmatched.push_back(
        {scene.weightLabel(rest),
         changes.unmatched.empty() ? "functions without lines" : "all other functions",
         {},
         rest,
         shareOf(rest, snapshot.baseline->heat.all)});
  return changes;
}

}  // namespace heatline
