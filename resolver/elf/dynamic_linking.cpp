#include "resolver/elf/dynamic_linking.h"

#include <gelf.h>

#include <algorithm>
#include <array>
#include <vector>

namespace heatline {
namespace {

/// Adds the exports, and returns the names of all dynamic symbols by their index.
std::vector<std::string_view> readDynamicSymbols(const ElfImage& image, Elf* elf, DynamicLinking& linking) {
  const std::vector<Section>& sections = image.sections();
  const auto table = std::ranges::find(sections, SHT_DYNSYM, &Section::type);
  if (table == sections.end() || table->link >= sections.size()) return {};
  Elf_Data* data = elf_getdata(elf_getscn(elf, table - sections.begin()), nullptr);
  const std::string_view strings = sections[table->link].bytes;
  std::vector<std::string_view> names;
  for (GElf_Sym symbol; gelf_getsym(data, static_cast<int>(names.size()), &symbol) != nullptr;) {
    const std::string_view rest = strings.substr(std::min<size_t>(symbol.st_name, strings.size()));
    names.push_back(rest.substr(0, rest.find('\0')));
    if (symbol.st_shndx != SHN_UNDEF && image.codeSectionAt(symbol.st_value) != nullptr)
      linking.exports.emplace(
          names.back(),
          DynamicLinking::Function{symbol.st_value, GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC});
  }
  return names;
}

}  // namespace

DynamicLinking::DynamicLinking(const ElfImage& image) {
  const ElfHandle elf = image.newHandle();
  const std::vector<std::string_view> names = readDynamicSymbols(image, elf.get(), *this);
  // Other words are relocated too, but those are pointers that the program may change.
  const std::array tables{image.section(".got"), image.section(".got.plt")};
  for (const Section& section : image.sections()) {
    if (section.type != SHT_RELA || (section.flags & SHF_ALLOC) == 0) continue;
    Elf_Data* data = elf_getdata(elf_getscn(elf.get(), &section - image.sections().data()), nullptr);
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(data, index, &relocation) != nullptr; ++index) {
      if (std::ranges::none_of(tables, [&](const Section* got) {
            return got != nullptr && got->contains(relocation.r_offset);
          }))
        continue;
      const uint64_t type = GELF_R_TYPE(relocation.r_info), symbol = GELF_R_SYM(relocation.r_info);
      const auto address = static_cast<uint64_t>(relocation.r_addend);
      if (symbol != 0 && symbol < names.size())
        importSlots[relocation.r_offset] = names[symbol];
      else if (image.codeSectionAt(address) != nullptr)
        localSlots[relocation.r_offset] = {address,
                                           type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE};
    }
  }
}

}  // namespace heatline
