#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace heatline {

/// The half-open address range [low, high).
struct AddressRange {
  uint64_t low = 0;
  uint64_t high = 0;
  bool contains(uint64_t address) const { return low <= address && address < high; }
};

/// Finds the ranges that contain an address. The ranges may overlap.
template <class T>
class RangeIndex {
public:
  struct Entry {
    AddressRange range;
    T value;
    /// The highest end of this entry and all before it, which tells a search when to stop.
    uint64_t reach = 0;
  };

  RangeIndex() = default;
  explicit RangeIndex(std::vector<Entry> entries) : entries_(std::move(entries)) {
    const auto byStart = [](const Entry& a, const Entry& b) { return a.range.low < b.range.low; };
    if (!std::ranges::is_sorted(entries_, byStart)) std::ranges::stable_sort(entries_, byStart);
    uint64_t reach = 0;
    for (Entry& entry : entries_) entry.reach = reach = std::max(reach, entry.range.high);
  }

  /// Calls `visit` with each entry that overlaps `range`, the highest start first.
  template <class Visit>
  void forEachIn(AddressRange range, Visit visit) const {
    auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                      [&](const Entry& other) { return other.range.low < range.high; });
    for (; entry != entries_.begin() && entry[-1].reach > range.low; --entry)
      if (entry[-1].range.high > range.low) visit(entry[-1]);
  }

  template <class Visit>
  void forEachAt(uint64_t address, Visit visit) const {
    forEachIn({address, address + 1}, visit);
  }

  /// Returns the least value at `address` according to `before`, or null if there is none.
  template <class Before>
  const T* firstAt(uint64_t address, Before before) const {
    const T* first = nullptr;
    forEachAt(address, [&](const Entry& entry) {
      if (first == nullptr || before(entry.value, *first)) first = &entry.value;
    });
    return first;
  }

  void addBoundsTo(std::vector<uint64_t>& bounds) const {
    for (const Entry& entry : entries_) bounds.insert(bounds.end(), {entry.range.low, entry.range.high});
  }

  const std::vector<Entry>& entries() const { return entries_; }

private:
  std::vector<Entry> entries_;
};

}  // namespace heatline
