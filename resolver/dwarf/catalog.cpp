#include "resolver/dwarf/catalog.h"

namespace heatline::dwarf {
namespace {

template <class T>
void sortAndKeepOneOfEach(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

using Copies = std::vector<std::pair<const SourceFunction*, uint64_t>>;

Copies copiesIn(const Unit& unit, Reader& reader, const ElfImage& image) {
  Copies copies;
  const auto root = unit.fullRoot(reader);
  if (!root) return copies;
  for (const uint64_t offset : bodiesIn(*root, image)) {
    auto add = [&](const Dwarf_Die& die, uint32_t) {
      if (const SourceFunction* function = reader.functionOf(die)) copies.emplace_back(function, offset);
      return 0U;
    };
    if (const auto body = dieAt(*root, offset)) forEachInlinedCall(*body, add(*body, 0), add);
  }
  sortAndKeepOneOfEach(copies);
  copies.shrink_to_fit();
  return copies;
}

}  // namespace

std::vector<uint64_t> bodiesIn(Dwarf_Die fullRoot, const ElfImage& image) {
  const RangeIndex<uint64_t> index = indexFunctions(fullRoot, Reach::Functions, image);
  std::vector<uint64_t> offsets;
  for (const auto& entry : index.entries()) offsets.push_back(entry.value);
  sortAndKeepOneOfEach(offsets);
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
