#pragma once

#include <cstdint>

namespace heatline {

/// How x86 instructions are written.
enum class AssemblySyntax : uint8_t { Att, Intel };

}  // namespace heatline
