#pragma once

#include <string>
#include <vector>

#include "resolver/core/variable.h"
#include "resolver/dwarf/probe_sites.h"

namespace heatline::dwarf {

/// Returns the parameters and locals of the site's function or inlined call that have a location at the site.
std::vector<Variable> variablesAt(const Site& site, const DebugInfo& info, unsigned thread);

/// The parameter types of the site's function as they stand in a signature, such as "(int, const char*)".
std::string parameterListOf(const Site& site, const DebugInfo& info, unsigned thread);

}  // namespace heatline::dwarf
