#pragma once

#include <optional>
#include <vector>

#include "resolver/elf/image.h"

namespace heatline {

class SymbolTable;

/// Where a module's code starts among its ELF addresses. Not 0, which DWARF uses for "discarded".
constexpr uint64_t moduleBase = 0x10000;

/// Assigns addresses to a module's sections. Code that stays loaded starts at moduleBase, in the kernel
/// loader's layout. Init code, which the kernel frees, and data follow after a gap.
void layOutModule(std::vector<Section>& sections);

/// Whether the kernel keeps this section in the module's mapping.
bool isLastingModuleCode(const Section& section);

/// Whether `section` lies where layOutModule says. On AArch64, ARM and PPC64 the loader makes room for as
/// many stubs as it needs, which shifts all later code by an amount that no file records.
bool hasCertainPlace(const Section& section, const std::vector<Section>& sections);

/// With page table isolation, x86-64 kernels 4.15 to 4.19 map their entry trampoline page at a second, fixed
/// address for each CPU. Returns the address in vmlinux that `address` is an alias of.
std::optional<ElfAddress> throughEntryTrampoline(RuntimeAddress address, uint32_t cpus,
                                                 const SymbolTable& vmlinux);

}  // namespace heatline
