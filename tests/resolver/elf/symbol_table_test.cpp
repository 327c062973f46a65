#include <doctest/doctest.h>

#include <random>

#include "resolver/elf/kernel_symbol_list.h"
#include "resolver/elf/symbols.h"

namespace heatline {

TEST_CASE("symbols: among overlapping ones, the last to start before an address covers it") {
  std::mt19937_64 random(9);
  for (const uint64_t scale : {uint64_t{1}, uint64_t{1} << 30})
    for (int round = 0; round < 100; ++round) {
      std::vector<Symbol> symbols;
      for (uint64_t start = 0; (start += 1 + random() % 6) < 80;)
        symbols.push_back({"f", start * scale, (start + 1 + random() % (1 + round % 30)) * scale, true});
      const SymbolTable table({.symbols = symbols});
      for (uint64_t address = 0; address < 120 * scale; address += scale) {
        uint64_t expected = 0;
        for (const Symbol& symbol : symbols)
          if (symbol.address <= address && address < symbol.end) expected = symbol.address;
        const Symbol* found = table.at(address);
        REQUIRE((found != nullptr ? found->address : 0) == expected);
      }
    }
}

TEST_CASE("kernel: a list of names may be out of order, and has more than functions") {
  const KernelSymbolList list(
      "1000 T _text\n1100 t __alias\n1100 T work\n1180 D data\n11f0 t __pfx_idle\n1200 W idle\n1300 T "
      "_etext\n"
      "900000 t later\t[net]\r\n800000 t sooner\t[disk]\n0000 T hidden\nnonsense\n1250 T\n");
  CHECK(list.nameAt(0xfff) == "");
  CHECK(list.nameAt(0x1100) == "work");
  CHECK(list.nameAt(0x11ff) == "work");
  CHECK(list.nameAt(0x12ff) == "idle");
  CHECK(list.nameAt(0x1300) == "");
  CHECK(list.nameAt(0x800010) == "sooner");
  CHECK(list.nameAt(0x8fffff) == "");
  CHECK(list.nameAt(0x900010) == "later");
  CHECK(list.addressOf("_etext") == 0x1300);
  CHECK_FALSE(list.addressOf("wor"));
  CHECK_FALSE(list.addressOf("hidden"));
}

}  // namespace heatline
