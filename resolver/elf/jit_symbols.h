#pragma once

#include <string>

#include "resolver/elf/symbols.h"

namespace heatline {

/// Parses a JIT compiler's /tmp/perf-PID.map. Where an address was reused, the last entry wins.
SymbolTable parseJitMap(std::string text);

}  // namespace heatline
