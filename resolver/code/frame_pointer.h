#pragma once

#include <optional>
#include <set>

#include "resolver/code/instruction.h"
#include "resolver/support/range_index.h"

namespace heatline::code {

/// Returns the calls that an x86-64 function can reach from its entry without writing the frame pointer, by
/// their addresses. Returns nothing if that cannot be told.
std::optional<std::set<uint64_t>> callsBeforeFramePointerIsWritten(const ElfImage& image,
                                                                   const AddressRange& function);

}  // namespace heatline::code
