#pragma once

#include <unordered_map>
#include <vector>

#include "resolver/core/tasks.h"
#include "resolver/dwarf/debug_info.h"

namespace heatline::dwarf {

/// A function with code of its own: a unit's index, and an entry's offset under its full root.
struct Body {
  size_t unit;
  uint64_t offset;
  auto operator<=>(const Body&) const = default;
};

/// For each function of a binary, the bodies that hold a copy of it, whole or inlined. One may
/// be listed twice.
using Catalog = std::unordered_map<const SourceFunction*, std::vector<Body>>;

/// Walks all functions of all units, which takes about as long as inflating them twice.
Catalog buildCatalog(const DebugInfo& info, Tasks& tasks);

/// The offsets of a unit's functions, in order.
std::vector<uint64_t> bodiesIn(Dwarf_Die fullRoot, const ElfImage& image);

}  // namespace heatline::dwarf
