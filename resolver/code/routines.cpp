#include "resolver/code/routines.h"

#include <elf.h>

#include <algorithm>

#include "resolver/code/instruction.h"
#include "resolver/elf/elf_symbols.h"

namespace heatline::code {

std::optional<AddressRange> pltStubAt(const ElfImage& image, uint64_t address) {
  const Section* section = image.codeSectionAt(address);
  if (section == nullptr || !isPltSection(*section)) return std::nullopt;
  if (image.machine() == EM_X86_64) {
    const uint64_t size = section->entrySize == 8 ? 8 : 16;
    const uint64_t start = address - (address - section->address) % size;
    return AddressRange{start, start + size};
  }
  // AArch64 stubs vary in size, and each ends with its jump and perhaps padding.
  const auto isLast = [&](uint64_t at) {
    const auto instruction = instructionAt(image, at);
    return !instruction || !section->contains(at) || instruction->flow != Instruction::Flow::Next;
  };
  AddressRange stub{address - address % 4, address - address % 4 + 4};
  while (!isLast(stub.low - 4)) stub.low -= 4;
  while (!isLast(stub.high - 4)) stub.high += 4;
  return stub;
}

Routines::Routines(const ElfImage& image, const SymbolTable& symbols) : image_(image), symbols_(symbols) {
  // All linkers write version 1, a 4-byte pointer and count, and pairs of 4-byte offsets from the section.
  constexpr std::string_view usualHeader = "\x01\x1b\x03\x3b";
  constexpr size_t headerSize = 12, pairSize = 8;
  const Section* table = image.section(".eh_frame_hdr");
  if (table == nullptr || !table->bytes.starts_with(usualHeader)) return;
  const uint64_t count = image.numberAt(table->bytes, 8, 4).value_or(0);
  for (size_t index = 0; index < count; ++index) {
    const auto offset = image.numberAt(table->bytes, headerSize + index * pairSize, 4);
    if (!offset) break;
    starts_.push_back(table->address + static_cast<int32_t>(*offset));
  }
  if (!std::ranges::is_sorted(starts_)) starts_.clear();
}

std::optional<Routine> Routines::at(uint64_t address) const {
  const Section* section = image_.codeSectionAt(address);
  if (section == nullptr) return std::nullopt;
  if (const auto stub = pltStubAt(image_, address)) return Routine{*stub, {}, true};
  const Symbol* symbol = symbols_.at(address);
  if (symbol != nullptr && symbol->hasSize) return Routine{{symbol->address, symbol->end}, symbol->name};

  const auto next = std::ranges::upper_bound(starts_, address);
  const uint64_t end = std::min(next != starts_.end() ? *next : UINT64_MAX, section->address + section->size);
  const bool hasDescription = next != starts_.begin() && next[-1] >= section->address;
  if (symbol != nullptr && (!hasDescription || symbol->address >= next[-1]))
    return Routine{{symbol->address, std::min(symbol->end, end)}, symbol->name};
  return hasDescription ? std::optional(Routine{{next[-1], end}}) : std::nullopt;
}

}  // namespace heatline::code
