#pragma once

#include <cstdint>

namespace heatline {

/// How many bytes of the cache an index may take.
struct IndexRoom {
  uint64_t most = 0;
  /// The parts that an index can do without must fit in this, so that they push nothing else out.
  uint64_t free = 0;
};

enum class IndexOutcome { Written, AlreadyThere, NoDwarf, TooSmall, TooLarge, NotIndexable };

}  // namespace heatline
