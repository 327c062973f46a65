#pragma once

#include <string>
#include <vector>

#include "resolver/core/variable.h"
#include "resolver/dwarf/reader.h"

namespace heatline::dwarf {

/// The parameters and locals of a function, or of one inlined call, that have a location at `address`.
std::vector<Variable> variablesAt(Dwarf_Die scope, uint64_t address, Reader& reader);

/// A function's parameter types as they stand in a signature, such as "(int, const char*)".
std::string parameterListOf(Dwarf_Die function, Reader& reader);

}  // namespace heatline::dwarf
