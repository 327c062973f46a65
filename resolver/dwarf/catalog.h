#pragma once

#include <vector>

#include "resolver/dwarf/debug_info.h"
#include "resolver/support/tasks.h"

namespace heatline::dwarf {

/// A function with code of its own, and what is inlined into it.
struct Body {
  struct Copy {
    /// Either may be null.
    const CompiledFunction* function;
    const CompiledFile* callFile;
  };

  /// The index of its unit.
  size_t unit;
  InlineTree tree;
  /// By scope.
  std::vector<Copy> copies;
};

/// In the order of their entries.
std::vector<Body> bodiesIn(const DebugInfo& info, size_t unit, unsigned thread);

/// All functions of a binary that have code.
struct Catalog {
  struct Entry {
    const CompiledFunction* function;
    /// The bodies that hold a copy of it, whole or inlined.
    std::vector<const Body*> holders;
  };

  std::vector<std::vector<Body>> bodiesByUnit;
  std::vector<Entry> entries;
};

/// Walks all functions of all units, which takes a few times as long as inflating them. In return, a function
/// that is inlined all over the binary is found without walking any again.
Catalog buildCatalog(const DebugInfo& info, Tasks& tasks);

}  // namespace heatline::dwarf
