#include "server/compare/alignment.h"

#include <doctest/doctest.h>

#include <bit>
#include <random>

namespace heatline {
namespace {

using Partners = std::map<uint32_t, uint32_t>;

}  // namespace

TEST_CASE("lines are aligned across random insertions, whatever the function's own move") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    const auto anyShape = [&] {
      uint64_t shape = 0;
      while (std::popcount(shape) < 4) shape |= uint64_t{1} << random() % 64;
      return shape;
    };
    LineShapes before, after;
    Partners expected;
    const uint32_t start = 1 + random() % 100;
    for (uint32_t old = 50, now = start; old < 80; ++old, ++now) {
      // Blank lines and new code.
      for (; old > 50 && old < 78 && old % 3 == 0 && random() % 3 == 0; ++now)
        if (random() % 2 == 0) after[now] = anyShape();
      before[old] = after[expected[old] = now] = anyShape();
    }
    CHECK(alignLines(before, {50, 79}, after, {start, UINT32_MAX}) == expected);
  }
}

TEST_CASE("a line that resembles none has a partner only where its neighbours leave no choice") {
  const LineShapes before{{1, 0x3}, {2, 0x30}, {3, 0x300}, {4, 0x3000}};
  const auto aligned = [&](const LineShapes& after, uint32_t last = 99) {
    return alignLines(before, {1, 4}, after, {1, last});
  };
  CHECK(aligned({{1, 0x3}, {2, 0xc0}, {3, 0x300}, {4, 0x3000}}) == Partners{{1, 1}, {2, 2}, {3, 3}, {4, 4}});
  CHECK(aligned({{1, 0x3}, {2, 0xc0}, {3, 0xc}, {4, 0x300}, {5, 0x3000}}) ==
        Partners{{1, 1}, {3, 4}, {4, 5}});
  CHECK(aligned({{1, 0x3}, {2, 0x300}, {3, 0x3000}}) == Partners{{1, 1}, {3, 2}, {4, 3}});
  // Its twin is in the next function.
  CHECK(aligned({{1, 0x3}, {2, 0x30}, {5, 0x300}, {6, 0x3000}}, 3) == Partners{{1, 1}, {2, 2}});
}

}  // namespace heatline
