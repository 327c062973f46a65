#include "resolver/dwarf/aranges.h"

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <string>

#include "resolver/support/error.h"

namespace heatline::dwarf {

TEST_CASE("dwarf: .debug_aranges gives back the ranges that were written, in every layout") {
  using Pairs = std::vector<std::pair<uint64_t, uint64_t>>;
  std::mt19937_64 random(3);
  for (int round = 0; round < 200; ++round) {
    const bool bigEndian = random() % 2 == 0;
    const auto put = [&](std::string& out, uint64_t value, size_t size) {
      for (size_t byte = 0; byte < size; ++byte)
        out += static_cast<char>(value >> 8 * (bigEndian ? size - 1 - byte : byte));
    };
    std::string section;
    std::map<uint64_t, Pairs> written;
    for (uint64_t sets = 1 + random() % 4; sets > 0; --sets) {
      const size_t offsetSize = random() % 2 == 0 ? 4 : 8, addressSize = random() % 2 == 0 ? 4 : 8;
      const size_t lengthSize = offsetSize == 4 ? 4 : 12;
      const uint64_t unit = random() % 5 * 0x1234;
      std::string set;
      put(set, 2, 2);
      put(set, unit, offsetSize);
      put(set, addressSize, 1);
      put(set, 0, 1);
      while ((lengthSize + set.size()) % (2 * addressSize) != 0) set += '\0';
      Pairs& pairs = written[unit];
      for (uint64_t left = random() % 6; left > 0; --left) {
        const bool isDiscarded = random() % 4 == 0;
        const uint64_t low = isDiscarded ? 0 : random() >> 34, size = isDiscarded ? 0 : 1 + random() % 999;
        put(set, low, addressSize);
        put(set, size, addressSize);
        if (!isDiscarded) pairs.emplace_back(low, low + size);
      }
      set.append(2 * addressSize, '\0');
      if (offsetSize == 8) put(section, 0xffffffff, 4);
      put(section, set.size(), offsetSize);
      section += set;
    }

    std::map<uint64_t, Pairs> read;
    for (const auto& [unit, ranges] : readAranges(section, bigEndian)) {
      Pairs& pairs = read[unit];
      for (const AddressRange& range : ranges) pairs.emplace_back(range.low, range.high);
    }
    REQUIRE(read == written);
    section.pop_back();
    CHECK_THROWS_AS(readAranges(section, bigEndian), Error);
  }
}

}  // namespace heatline::dwarf
