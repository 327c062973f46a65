#include "resolver/elf/layout.h"

#include <fmt/core.h>

#include <unordered_map>

#include "resolver/elf/elf_symbols.h"
#include "resolver/support/range_index.h"

namespace heatline {
namespace {

/// The file offsets that a loader maps for the segment.
AddressRange pagesOf(const Segment& segment, uint64_t page) {
  return {segment.offset / page * page, (segment.offset + segment.memorySize + page - 1) / page * page};
}

/// BOLT's outputs can have equal sections with the functions in another order.
std::string functionThatMoved(const ImagePointer& runtime, const ImagePointer& debug) {
  const SymbolTable own = readElfSymbols(runtime, runtime), described = readElfSymbols(debug, debug);
  std::unordered_multimap<std::string_view, uint64_t> addresses;
  for (const Symbol& symbol : described.all()) addresses.emplace(symbol.name, symbol.address);
  bool isCompared = false;
  for (const Symbol& symbol : own.all()) {
    const Section* section = runtime->codeSectionAt(symbol.address);
    if (section == nullptr || isPltSection(*section) || addresses.count(symbol.name) != 1) continue;
    isCompared = true;
    if (addresses.find(symbol.name)->second != symbol.address)
      return fmt::format("it has {} at another address", symbol.name);
  }
  // A stripped file still has BOLT's note, which holds its command line.
  const Section *note = runtime->section(".note.bolt_info"), *other = debug->section(".note.bolt_info");
  return isCompared || note == nullptr || other == nullptr || note->bytes == other->bytes
             ? ""
             : "it is from another run of BOLT";
}

}  // namespace

std::optional<uint64_t> offsetShift(const ElfImage& image, const CodeMapping& mapping) {
  const AddressRange mapped{mapping.offset, mapping.offset + mapping.size};
  std::optional<uint64_t> shift;
  for (const Segment& segment : image.segments()) {
    if (!segment.executable) continue;
    // A program that is not position-independent runs at its own addresses.
    if (image.hasFixedAddresses() && mapping.address / smallestPage >= segment.address / smallestPage &&
        mapping.address < segment.address + segment.memorySize)
      return mapping.address - segment.address + segment.offset - mapping.offset;
    for (const uint64_t page : {0x1000, 0x4000, 0x10000}) {
      if ((mapping.offset | mapping.size) % page != 0 && page != smallestPage) break;
      const AddressRange pages = pagesOf(segment, page);
      // A loader may map the whole file at first, and mprotect may leave a part of a segment.
      const bool isWhole = mapped.low <= pages.low && pages.high <= mapped.high;
      const bool isPart = pages.low <= mapped.low && mapped.high <= pages.high;
      if (isWhole || mapped.low == pages.low || (isPart && page == smallestPage)) return 0;
      if (pages.high - pages.low == mapping.size && page == smallestPage) shift = pages.low - mapped.low;
      if (isPart && !shift) shift = 0;
    }
  }
  return shift;
}

std::string layoutDifference(const ImagePointer& runtime, const ImagePointer& debug) {
  if (runtime->isRelocatable() || runtime == debug) return "";
  const Section *text = runtime->section(".text"), *described = debug->section(".text");
  if (text != nullptr && described != nullptr &&
      (text->address != described->address || text->size != described->size))
    return fmt::format("its .text is {:#x} bytes at {:#x}, and that of the file that ran {:#x} at {:#x}",
                       described->size, described->address, text->size, text->address);
  const auto isBolted = [](const ElfImage& image) {
    return image.section(".note.bolt_info") != nullptr || image.section(".bolt.org.text") != nullptr;
  };
  return isBolted(*runtime) || isBolted(*debug) ? functionThatMoved(runtime, debug) : "";
}

}  // namespace heatline
