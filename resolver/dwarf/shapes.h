#pragma once

#include <functional>
#include <map>
#include <span>

#include "resolver/core/function_shape.h"
#include "resolver/dwarf/debug_info.h"

namespace heatline::dwarf {

/// Gives a file's shapes a list to go to, or null if they are not wanted. Two spellings of one file share
/// one.
using ShapeLists = std::function<std::vector<FunctionShape>*(const CompiledFile*)>;

/// By the list that they go to, and by the line where the definition starts.
using ShapesByHead = std::map<std::pair<std::vector<FunctionShape>*, uint32_t>, FunctionShape>;
/// Sorts each shape's marks, and drops repeated ones.
void moveToLists(ShapesByHead shapes);

/// Adds the shapes of some function bodies of one unit, and of all functions that are inlined into them. All
/// copies of a function, and all instances of a template, add to one shape. A list gets its
/// shapes in the order of their lines. `bodies` are offsets of entries. With `afterEach`, the bodies do not
/// share shapes, and it is called when one's are in the lists.
void addShapes(const DebugInfo& info, size_t unit, std::span<const uint64_t> bodies, const ShapeLists& lists,
               unsigned thread, const std::function<void(uint64_t body)>& afterEach = {});

}  // namespace heatline::dwarf
