#pragma once

#include <optional>
#include <vector>

#include "resolver/elf/image.h"

namespace heatline {

class SymbolTable;

/// Where a module's code starts among its ELF addresses. Not 0, which DWARF uses for "discarded".
constexpr uint64_t moduleBase = 0x10000;

/// Gives a module's sections addresses. Its lasting code lies from moduleBase on as the kernel's loader
/// places it; init code, which the kernel frees, and data follow at a distance.
void layOutModule(std::vector<Section>& sections);

/// Whether the kernel keeps this section in the module's mapping.
bool isLastingModuleCode(const Section& section);

/// Whether `section` lies where layOutModule says. On AArch64, ARM and PPC64 the loader makes room for as
/// many stubs as it needs, which moves all code behind them by an amount that no file tells.
bool hasCertainPlace(const Section& section, const std::vector<Section>& sections);

/// With page table isolation, x86-64 kernels 4.15 to 4.19 show each CPU one page of their code at a second,
/// fixed address. This gives the address in vmlinux that `address` is an alias of.
std::optional<ElfAddress> throughEntryTrampoline(RuntimeAddress address, uint32_t cpus,
                                                 const SymbolTable& vmlinux);

}  // namespace heatline
