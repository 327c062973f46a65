#pragma once

namespace heatline {

/// Starts to load `address` into the processor's cache, so that several misses can overlap.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // gcc takes a function that only prefetches to have no effect, and removes the calls to it.
  asm volatile("");
}

}  // namespace heatline
