#include "resolver/address/foreign_address.h"

#include <algorithm>
#include <set>

#include "resolver/code/instruction.h"
#include "resolver/names/name_pattern.h"

namespace heatline {
namespace {

bool hasPlace(const Binary& binary, uint64_t address, const PastedAddress::DebuggerFrame& printed) {
  return std::ranges::any_of(binary.resolve(ElfAddress{address}, 0).frames, [&](const CompiledFrame& frame) {
    return frame.file != nullptr && isAtPlace(frame.file->path, frame.line, printed);
  });
}

std::vector<ElfAddress> firstAddressOfLine(const PastedAddress::DebuggerFrame& frame, const Binary& binary,
                                           Tasks& tasks) {
  if (binary.dwarf() != nullptr)
    for (const dwarf::Site& site :
         binary.sitesInFilesNamed(std::filesystem::path(frame.file).filename(), tasks))
      if (isAtPlace(site.file->path, site.line, frame) && hasPlace(binary, site.address, frame))
        return {ElfAddress{site.address}};
  return {};
}

}  // namespace

bool isAtPlace(const std::string& path, uint32_t line, const PastedAddress::DebuggerFrame& frame) {
  return line == frame.line &&
         std::filesystem::path(path).filename() == std::filesystem::path(frame.file).filename();
}

bool mayFollowCall(const Binary& binary, uint64_t address) {
  return !code::canDecode(binary.runtime()) || code::followsCall(binary.runtime(), address);
}

std::optional<ElfAddress> addressOfFault(const PastedAddress& pasted, const Binary& binary) {
  const auto [start, size, fileOffset] = *pasted.fault;
  const uint64_t inMapping = *pasted.number - start;
  for (const Segment& segment : binary.runtime().segments())
    for (const uint64_t page : {0x1000, 0x4000, 0x10000}) {
      const uint64_t lead = segment.address % page;
      const bool isWhole = (lead + segment.memorySize + page - 1) / page * page == size;
      const uint64_t inSegment = fileOffset ? *fileOffset - segment.offset : inMapping - lead;
      if (segment.executable && (isWhole || fileOffset) && inSegment < segment.memorySize)
        return ElfAddress{segment.address + inSegment};
    }
  return std::nullopt;
}

std::vector<ElfAddress> addressesOfFrame(const PastedAddress& pasted, const Binary& binary, Tasks& tasks) {
  const PastedAddress::DebuggerFrame& frame = *pasted.frame;
  if (!pasted.number) return firstAddressOfLine(frame, binary, tasks);
  std::set<uint64_t> found, interrupted;
  const auto search = [&](const AddressRange& range) {
    for (uint64_t address = range.low + (*pasted.number - range.low) % smallestPage; address <= range.high;
         address += smallestPage) {
      if (binary.runtime().hasFixedAddresses() && address != *pasted.number) continue;
      // The frame that a signal interrupted looks like any other, but has the address of an instruction.
      const bool isCall = pasted.isReturnAddress && mayFollowCall(binary, address);
      const uint64_t instruction = isCall ? address - 1 : address;
      if (range.contains(instruction) && (frame.line == 0 || hasPlace(binary, instruction, frame)))
        (isCall || !pasted.isReturnAddress ? found : interrupted).insert(instruction);
    }
  };
  if (const NamePattern pattern(frame.function); !frame.function.empty())
    for (const Symbol& symbol : binary.symbols().all())
      if (pattern.matches(symbol.name)) search({symbol.address, symbol.end});
  // An inlined function has no symbol, so its line alone must tell.
  if (found.empty() && interrupted.empty() && (frame.line != 0 || binary.runtime().hasFixedAddresses()))
    for (const Section& section : binary.debug().sections())
      if (section.isCode()) search({section.address, section.address + section.size});
  std::vector<ElfAddress> addresses;
  for (const uint64_t address : found.empty() ? interrupted : found) addresses.push_back(ElfAddress{address});
  return addresses;
}

std::vector<ElfAddress> addressesOfInlined(const PastedAddress& pasted, const Binary& binary) {
  const NamePattern pattern(pasted.name);
  const auto isMeant = [&](const CompiledFrame& frame) {
    return frame.function != nullptr &&
           (frame.function->name == pasted.name || pattern.matches(frame.function->symbol));
  };
  std::vector<ElfAddress> addresses;
  for (const Symbol& symbol : binary.symbols().all())
    if (const ElfAddress address{symbol.address + pasted.symbolOffset};
        raw(address) < symbol.end && (raw(address) - *pasted.number) % smallestPage == 0 &&
        std::ranges::count(addresses, address) == 0 &&
        std::ranges::any_of(binary.resolve(address, 0).frames, isMeant))
      addresses.push_back(address);
  return addresses;
}

}  // namespace heatline
