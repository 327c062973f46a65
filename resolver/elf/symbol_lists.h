#pragma once

#include <string>

#include "resolver/elf/symbols.h"

namespace heatline {

/// The code symbols in the text of /proc/kallsyms or a System.map. Empty when its addresses are hidden.
SymbolTable parseKallsyms(std::string text);

/// The code that a JIT compiler lists in /tmp/perf-PID.map. Where it reused an address, the last entry
/// stands.
SymbolTable parseJitMap(std::string text);

}  // namespace heatline
