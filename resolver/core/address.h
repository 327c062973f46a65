#pragma once

#include <cstdint>

namespace heatline {

/// An instruction's virtual address in the recorded process or kernel.
enum class RuntimeAddress : uint64_t {};
/// An instruction's offset in its file, as a uprobe takes it.
enum class FileOffset : uint64_t {};
/// An instruction's link-time address, as symbol tables and DWARF use it.
enum class ElfAddress : uint64_t {};

constexpr uint64_t raw(RuntimeAddress address) { return static_cast<uint64_t>(address); }
constexpr uint64_t raw(FileOffset offset) { return static_cast<uint64_t>(offset); }
constexpr uint64_t raw(ElfAddress address) { return static_cast<uint64_t>(address); }

/// Linking and loading move code only by multiples of this page size.
constexpr uint64_t smallestPage = 0x1000;

/// Every 64-bit kernel lives in the upper half of the address space.
constexpr bool isInUpperHalf(uint64_t address) { return address >> 63 != 0; }

}  // namespace heatline
