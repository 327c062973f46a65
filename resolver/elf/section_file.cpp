#include "resolver/elf/section_file.h"

#include <gelf.h>
#include <sys/mman.h>

#include "resolver/support/error.h"

namespace heatline {

Descriptor fileWithSections(const std::map<std::string, std::string>& sections, const ElfImage& like) {
  const auto require = [](bool hasWorked) {
    if (!hasWorked) throw Error("cannot copy its sections: {}", elf_errmsg(-1));
  };
  Descriptor file(memfd_create("sections", MFD_CLOEXEC));
  const ElfHandle elf(elf_begin(file.get(), ELF_C_WRITE, nullptr));
  GElf_Ehdr header;
  require(gelf_newehdr(elf.get(), like.is64Bit() ? ELFCLASS64 : ELFCLASS32) != nullptr &&
          gelf_getehdr(elf.get(), &header) != nullptr);
  const auto add = [&](size_t name, uint32_t type, const std::string& bytes) {
    Elf_Scn* const section = elf_newscn(elf.get());
    GElf_Shdr entry{.sh_name = static_cast<uint32_t>(name), .sh_type = type};
    Elf_Data* const data = elf_newdata(section);
    require(data != nullptr && gelf_update_shdr(section, &entry) != 0);
    *data = {const_cast<char*>(bytes.data()), ELF_T_BYTE, EV_CURRENT, bytes.size(), 0, 1};
    return elf_ndxscn(section);
  };
  std::string names(1, '\0');
  for (const auto& [name, bytes] : sections) {
    if (bytes.empty()) continue;
    add(names.size(), SHT_PROGBITS, bytes);
    names.append(name).push_back('\0');
  }
  header.e_shstrndx = add(0, SHT_STRTAB, names);
  header.e_ident[EI_DATA] = like.isBigEndian() ? ELFDATA2MSB : ELFDATA2LSB;
  header.e_type = ET_REL;
  header.e_machine = like.machine();
  header.e_version = EV_CURRENT;
  require(gelf_update_ehdr(elf.get(), &header) != 0 && elf_update(elf.get(), ELF_C_WRITE) >= 0);
  return file;
}

}  // namespace heatline
