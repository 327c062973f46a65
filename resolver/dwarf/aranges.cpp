#include "resolver/dwarf/aranges.h"

#include "resolver/dwarf/cursor.h"

namespace heatline::dwarf {

Aranges readAranges(std::string_view section, bool bigEndian) {
  Aranges byUnit;
  for (Cursor sets(section, bigEndian); !sets.atEnd();) {
    const char* const start = sets.rest().data();
    size_t offsetSize = 4;
    uint64_t length = sets.fixed(4);
    if (length == 0xffffffff) length = sets.fixed(offsetSize = 8);
    Cursor set(sets.bytes(length), bigEndian);
    const uint64_t version = set.fixed(2), unit = set.fixed(offsetSize);
    const size_t addressSize = set.byte(), segmentSize = set.byte();
    if (version != 2 || (addressSize != 4 && addressSize != 8) || segmentSize != 0)
      throw Error("a header in .debug_aranges is damaged");
    set.bytes(static_cast<size_t>(start - set.rest().data()) % (2 * addressSize));  // pads to a whole pair

    // A pair of zeros should end the set, but a discarded function can leave one in the middle.
    for (std::vector<AddressRange>& ranges = byUnit[unit]; !set.atEnd();) {
      const uint64_t low = set.fixed(addressSize), high = low + set.fixed(addressSize);
      if (low < high) ranges.push_back({low, high});
    }
  }
  return byUnit;
}

}  // namespace heatline::dwarf
