#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "resolver/support/range_index.h"

namespace heatline::dwarf {

/// The address ranges of units, by the offset of each unit's header.
using Aranges = std::unordered_map<uint64_t, std::vector<AddressRange>>;

/// Reads .debug_aranges, which need not list every unit: clang writes none. Throws Error.
Aranges readAranges(std::string_view section, bool bigEndian);

}  // namespace heatline::dwarf
