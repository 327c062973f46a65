#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>

#include "resolver/elf/image.h"

namespace heatline {

/// What an x86-64 or AArch64 binary tells the dynamic linker about functions. The names live as long as the
/// image.
struct DynamicLinking {
  struct Function {
    uint64_t address = 0;
    /// Whether `address` is that of an ifunc resolver, which returns one of several implementations.
    bool isResolver = false;
  };

  explicit DynamicLinking(const ElfImage& image);

  /// A name has an entry for each of its versions.
  std::unordered_multimap<std::string_view, Function> exports;
  /// By the address of a GOT slot: the name that the slot is bound to, or the function of this binary.
  std::map<uint64_t, std::string_view> importSlots;
  std::map<uint64_t, Function> localSlots;
};

}  // namespace heatline
