#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace heatline {

/// Searches rows that are sorted by the address in `Key`. In a large table, most steps of a binary search
/// miss the processor's cache. So this class divides the addresses into equal buckets, and searches only one.
template <class Row, uint64_t Row::* Key>
class AddressBuckets {
public:
  AddressBuckets() = default;
  /// The rows must outlive it.
  explicit AddressBuckets(std::span<const Row> rows) : rows_(rows) {
    constexpr size_t rowsPerBucket = 4;
    if (rows.empty()) return;
    const uint64_t width = rows.back().*Key - rows.front().*Key;
    shift_ = std::bit_width(width / (rows.size() / rowsPerBucket + 2));
    firsts_.reserve((width >> shift_) + 2);
    for (uint32_t index = 0; index < rows.size(); ++index)
      while (firsts_.size() <= bucketOf(rows[index].*Key)) firsts_.push_back(index);
    firsts_.push_back(static_cast<uint32_t>(rows.size()));
  }

  /// Returns the rows whose address is at most `address`.
  std::span<const Row> upTo(uint64_t address) const {
    if (rows_.empty() || address < rows_.front().*Key) return {};
    const size_t bucket = bucketOf(address);
    if (bucket >= firsts_.size() - 1) return rows_;
    return {rows_.begin(), std::ranges::upper_bound(rows_.begin() + firsts_[bucket],
                                                    rows_.begin() + firsts_[bucket + 1], address, {}, Key)};
  }

private:
  uint64_t bucketOf(uint64_t address) const { return (address - rows_.front().*Key) >> shift_; }

  std::span<const Row> rows_;
  int shift_ = 0;
  /// The first row of each bucket, and then the number of rows.
  std::vector<uint32_t> firsts_;
};

}  // namespace heatline
