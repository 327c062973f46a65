#pragma once

#include <optional>
#include <vector>

#include "resolver/address/pasted_address.h"
#include "resolver/binary/binary.h"

/// Finds in a binary the instruction that another process printed, without knowing where it had loaded the
/// code. Loading moves code by whole pages, so the offset in the page is known, and the rest of the line must
/// settle it.
namespace heatline {

/// For a text with a Fault. Returns nothing if no segment of the binary can be that mapping.
std::optional<ElfAddress> addressOfFault(const PastedAddress& pasted, const Binary& binary);

/// For a text with a DebuggerFrame. A return address gives its call.
std::vector<ElfAddress> addressesOfFrame(const PastedAddress& pasted, const Binary& binary, Tasks& tasks);

/// For a frame of perf script that names an inlined function.
std::vector<ElfAddress> addressesOfInlined(const PastedAddress& pasted, const Binary& binary);

/// Whether the frame is at the place that gdb printed.
bool isAtPlace(const std::string& path, uint32_t line, const PastedAddress::DebuggerFrame& frame);

/// Whether a call may end just before `address`. It is false only if the binary's code shows that none does.
bool mayFollowCall(const Binary& binary, uint64_t address);

}  // namespace heatline
