#pragma once

#include <cstdint>

namespace heatline {

/// Where an instruction was in the recorded process or kernel.
enum class RuntimeAddress : uint64_t {};
/// Where it is in its file. This is what a uprobe takes.
enum class FileOffset : uint64_t {};
/// Where the linker put it. Symbols and DWARF speak of these.
enum class ElfAddress : uint64_t {};

constexpr uint64_t raw(RuntimeAddress address) { return static_cast<uint64_t>(address); }
constexpr uint64_t raw(FileOffset offset) { return static_cast<uint64_t>(offset); }
constexpr uint64_t raw(ElfAddress address) { return static_cast<uint64_t>(address); }

/// Linking and loading move code by multiples of this.
constexpr uint64_t smallestPage = 0x1000;

/// True of every 64-bit kernel.
constexpr bool isInUpperHalf(uint64_t address) { return address >> 63 != 0; }

}  // namespace heatline
