#pragma once

#include <vector>

#include "resolver/dwarf/debug_info.h"
#include "resolver/support/tasks.h"

namespace heatline::dwarf {

/// A function with code of its own, and what is inlined into it.
struct Body {
  struct Copy {
    /// Either pointer may be null.
    const CompiledFunction* function;
    const CompiledFile* callFile;
  };

  size_t unit;
  InlineTree tree;
  /// The copies are indexed by scope in `tree`.
  std::vector<Copy> copies;

  BodyId id() const { return {static_cast<uint32_t>(unit), tree.scopes().front().offset}; }
};

/// Returns the unit's function bodies in the order of their DIEs.
std::vector<Body> bodiesIn(const DebugInfo& info, size_t unit, unsigned thread);
/// Returns one of those, and reads only that.
std::optional<Body> bodyWithId(const DebugInfo& info, const BodyId& id, unsigned thread);

/// All functions of a binary that have code.
struct Catalog {
  struct Entry {
    const CompiledFunction* function;
    /// The bodies that contain a copy of the function, out of line or inlined.
    std::vector<const Body*> holders;
  };

  std::vector<std::vector<Body>> bodiesByUnit;
  std::vector<Entry> entries;
};

/// Walks all functions of all units, which takes a few times as long as inflating the debug sections.
/// Afterwards, all inlined copies of a function can be found without another walk.
Catalog buildCatalog(const DebugInfo& info, Tasks& tasks);

}  // namespace heatline::dwarf
