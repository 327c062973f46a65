#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "resolver/support/prefetch.h"

namespace heatline {

/// A hash index from a row's value to its number in some table. It holds no copy of the rows, because growing
/// a large map is dominated by the kernel zeroing its memory. Unlike a library's map, it can be prefetched.
class RowIndex {
public:
  static constexpr uint32_t none = UINT32_MAX;

  /// Returns the row of this hash for which `isWanted` holds. If there is none, it enters and returns
  /// `fresh`.
  template <class IsWanted>
  uint32_t intern(size_t hash, uint32_t fresh, IsWanted isWanted) {
    Slot& slot = slots_[placeOf(hash, isWanted)];
    if (slot.row != none) return slot.row;
    slot = {static_cast<uint32_t>(hash), fresh};
    if (++used_ > slots_.size() / 8 * 5) grow();
    return fresh;
  }

  void prefetch(size_t hash) const { heatline::prefetch(&slots_[hash & (slots_.size() - 1)]); }
  /// Returns the first row of this hash, or none. Another row may have the same hash.
  uint32_t candidate(size_t hash) const {
    return slots_[placeOf(hash, [](uint32_t) { return true; })].row;
  }

private:
  struct Slot {
    uint32_t hash = 0, row = none;
  };

  /// Returns the wanted row's slot, or else the free one where it belongs.
  template <class IsWanted>
  size_t placeOf(size_t hash, IsWanted isWanted) const {
    for (size_t place = hash;; ++place)
      if (const Slot& slot = slots_[place &= slots_.size() - 1];
          slot.row == none || (slot.hash == static_cast<uint32_t>(hash) && isWanted(slot.row)))
        return place;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2)))
      if (slot.row != none) slots_[placeOf(slot.hash, [](uint32_t) { return false; })] = slot;
  }

  /// The size is a power of two.
  std::vector<Slot> slots_{16};
  size_t used_ = 0;
};

}  // namespace heatline
