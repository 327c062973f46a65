#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace heatline {

/// Two 32-bit ids or numbers as one word.
template <class High, class Low>
constexpr uint64_t pack(High high, Low low) {
  return uint64_t{static_cast<uint32_t>(high)} << 32 | static_cast<uint32_t>(low);
}

/// Mixes the bits, since open-addressing tables use the low ones and std::hash leaves integers unchanged.
constexpr size_t hashWords(uint64_t first, uint64_t second = 0) {
  uint64_t mixed = (first ^ second * 0xc2b2ae3d27d4eb4f) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return static_cast<size_t>(mixed ^ mixed >> 32);
}

struct WordHash {
  size_t operator()(uint64_t word) const { return hashWords(word); }
  size_t operator()(const void* pointer) const { return hashWords(reinterpret_cast<uintptr_t>(pointer)); }
  size_t operator()(const std::pair<const void*, uint64_t>& key) const {
    return hashWords(reinterpret_cast<uintptr_t>(key.first), key.second);
  }
};

}  // namespace heatline
