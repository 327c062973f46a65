#include "resolver/support/words.h"

#include <doctest/doctest.h>

#include <array>
#include <random>
#include <vector>

namespace heatline {

TEST_CASE("lines of any length come back as written, in any mix of endings") {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> lines;
    std::string text;
    for (size_t left = 1 + random() % 6; left > 0; --left) {
      // Lengths near powers of two, and never an empty line after a CR, whose LF would be part of that
      // ending.
      const size_t size = random() % 5 * 128 + random() % 3 + (text.ends_with('\r') || left == 1 ? 1 : 0);
      text += lines.emplace_back(size - (size > 1 ? random() % 2 : 0), 'x');
      text += std::array{"\n", "\r\n", "\r", ""}[random() % (left == 1 ? 4 : 3)];
    }
    std::vector<std::string> taken;
    for (std::string_view rest = text; !rest.empty();) taken.emplace_back(text::takeLine(rest));
    REQUIRE(taken == lines);
  }
}

}  // namespace heatline
