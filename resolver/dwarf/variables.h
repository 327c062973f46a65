#pragma once

#include <string>
#include <vector>

#include "resolver/dwarf/fetches.h"
#include "resolver/dwarf/probe_sites.h"

namespace heatline::dwarf {

/// Returns the parameters and locals of the site's function or inlined call that are in scope at the site, or
/// have a location there. `context` needs no function.
std::vector<Variable> variablesAt(const Site& site, FetchContext context, const DebugInfo& info,
                                  unsigned thread);

/// The parameter types of the site's function as they stand in a signature, such as "(int, const char*)".
std::string parameterListOf(const Site& site, const DebugInfo& info, unsigned thread);

}  // namespace heatline::dwarf
