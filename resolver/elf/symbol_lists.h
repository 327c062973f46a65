#pragma once

#include <string>

#include "resolver/elf/symbols.h"

namespace heatline {

/// The code symbols in the text of /proc/kallsyms or a System.map. Empty when its addresses are hidden.
SymbolTable parseKallsyms(std::string text);

/// Parses a JIT compiler's /tmp/perf-PID.map. Where an address was reused, the last entry wins.
SymbolTable parseJitMap(std::string text);

}  // namespace heatline
