#include "resolver/dwarf/catalog.h"

namespace heatline::dwarf {
namespace {

using Copies = std::vector<std::pair<const SourceFunction*, uint64_t>>;

Copies copiesIn(const Unit& unit, Reader& reader, const ElfImage& image) {
  Copies copies;
  const auto root = unit.fullRoot(reader);
  if (!root) return copies;
  tsl::robin_map<const void*, uint64_t, WordHash> lastBodyOf;
  indexFunctions(*root, Reach::Functions, image, [&](Dwarf_Die& die, uint64_t body) {
    const SourceFunction* function = reader.functionOf(die);
    if (function != nullptr && std::exchange(lastBodyOf[function], body) != body)
      copies.emplace_back(function, body);
  });
  copies.shrink_to_fit();
  return copies;
}

}  // namespace

std::vector<uint64_t> bodiesIn(Dwarf_Die fullRoot, const ElfImage& image) {
  const RangeIndex<uint64_t> index = indexFunctions(fullRoot, Reach::Functions, image);
  std::vector<uint64_t> offsets;
  for (const auto& entry : index.entries()) offsets.push_back(entry.value);
  std::ranges::sort(offsets);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  return offsets;
}

Catalog buildCatalog(const DebugInfo& info, Tasks& tasks) {
  std::vector<Copies> copies(info.units().size());
  for (size_t unit = 0; unit < copies.size(); ++unit)
    tasks.add([&, unit](unsigned thread) {
      copies[unit] = copiesIn(info.units()[unit], info.reader(thread), info.image());
    });
  tasks.wait();
  Catalog catalog;
  for (size_t unit = 0; unit < copies.size(); ++unit)
    for (const auto& [function, offset] : copies[unit]) catalog[function].push_back({unit, offset});
  return catalog;
}

}  // namespace heatline::dwarf
