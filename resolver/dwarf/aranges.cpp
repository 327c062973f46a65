#include "resolver/dwarf/aranges.h"

#include "resolver/dwarf/cursor.h"

namespace heatline::dwarf {

Aranges readAranges(std::string_view section, bool bigEndian) {
  Aranges byUnit;
  for (Cursor sets(section, bigEndian); !sets.atEnd();) {
    const char* const start = sets.rest().data();
    auto [set, offsetSize] = sets.contribution();
    const uint64_t version = set.fixed(2), unit = set.fixed(offsetSize);
    const size_t addressSize = set.byte(), segmentSize = set.byte();
    if (version != 2 || (addressSize != 4 && addressSize != 8) || segmentSize != 0)
      throw Error("a header in .debug_aranges is damaged");
    // The header is padded to a multiple of the size of a pair.
    while ((set.rest().data() - start) % (2 * addressSize) != 0) set.byte();

    // A pair of zeros should end the set, but a discarded function can leave one in the middle.
    for (std::vector<AddressRange>& ranges = byUnit[unit]; !set.atEnd();) {
      const uint64_t low = set.fixed(addressSize), high = low + set.fixed(addressSize);
      if (low < high) ranges.push_back({low, high});
    }
  }
  return byUnit;
}

}  // namespace heatline::dwarf
