#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace heatline {

/// An allocator for large tables that are read at random, where missing the TLB costs as much as missing the
/// cache. Small ones are allocated as usual.
template <class T>
struct HugePages {
  using value_type = T;

  HugePages() = default;
  template <class Other>
  HugePages(const HugePages<Other>& /*other*/) {}

  T* allocate(size_t count) {
    void* const start = operator new(count * size, alignmentFor(count));
    if (count * size >= hugePage) madvise(start, count * size, MADV_HUGEPAGE);
    return static_cast<T*>(start);
  }
  void deallocate(T* start, size_t count) { operator delete(static_cast<void*>(start), alignmentFor(count)); }
  bool operator==(const HugePages&) const = default;

private:
  static constexpr size_t size = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  static constexpr size_t hugePage = 2 << 20;
  static std::align_val_t alignmentFor(size_t count) {
    return std::align_val_t{count * size >= hugePage ? hugePage : alignof(T)};
  }
};

template <class T>
using LargeVector = std::vector<T, HugePages<T>>;

}  // namespace heatline
