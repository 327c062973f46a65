#include "resolver/dwarf/handle.h"

#include <fcntl.h>
#include <gelf.h>

#include <cstdlib>
#include <utility>

#include "resolver/dwarf/die.h"
#include "resolver/support/error.h"

namespace heatline::dwarf {
namespace {

struct ModuleFile {
  const ElfImage& image;
  Descriptor file;
};

// libdwfl's standard callbacks search the machine and may use the network. These use only the given file.
const Dwfl_Callbacks moduleCallbacks{
    .find_elf =
        [](Dwfl_Module*, void** module, const char*, Dwarf_Addr, char**, Elf**) {
          return fcntl(static_cast<ModuleFile*>(*module)->file.get(), F_DUPFD_CLOEXEC, 0);
        },
    .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                         char**) { return -1; },
    .section_address =
        [](Dwfl_Module*, void** module, const char*, Dwarf_Addr, const char*, GElf_Word index,
           const GElf_Shdr*, Dwarf_Addr* address) {
          const std::vector<Section>& sections = static_cast<ModuleFile*>(*module)->image.sections();
          *address = index < sections.size() ? sections[index].address : ~Dwarf_Addr{0};
          return 0;
        },
};

}  // namespace

Handle::Handle(const DebugSections& sections, const DebugSections::Replacements& replacements, bool hidesPath)
    : image_(sections.image()) {
  const ElfImage& image = sections.image();
  if (image.isRelocatable()) {
    relocate(image);
  } else {
    const Descriptor file = image.reopen();
    elf_ = sections.newHandle(file, replacements);
    if (hidesPath) elf_cntl(elf_.get(), ELF_C_FDDONE);
    owned_.reset(dwarf_ = dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    if (dwarf_ == nullptr) throw Error("{}", dwarf_errmsg(-1));
    elf_cntl(elf_.get(), ELF_C_FDDONE);
  }

  const auto bytesOf = [&](const std::string& kind) -> std::string_view {
    const Elf_Data* data = elf_getdata(sectionOf(kind), nullptr);
    if (data == nullptr || data->d_buf == nullptr) return {};
    return {static_cast<const char*>(data->d_buf), data->d_size};
  };
  lineSections_ = {bytesOf("line"), bytesOf("line_str"), bytesOf("str"), image.isBigEndian()};
}

Elf_Scn* Handle::sectionOf(const std::string& kind) const {
  const Section* section = image_.section(".debug_" + kind);
  if (section == nullptr) section = image_.section(".zdebug_" + kind);
  if (section == nullptr) return nullptr;
  return elf_getscn(dwarf_getelf(dwarf_), section - image_.sections().data());
}

Dwarf_CU* Handle::splitUnitOf(Dwarf_Die skeleton, const Descriptor& dwo) {
  const auto link = [&] {
    Dwarf_Die split{};
    dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    return split.cu;
  };
  // libdw reads a section through elf_getdata or, in newer versions, through elf_rawdata.
  Elf_Data *const strings = elf_getdata(sectionOf("str"), nullptr), *const raw = elf_rawdata(sectionOf("str"),
                                                                                             nullptr);
  if (!dwo || strings == nullptr || raw == nullptr) return link();
  const uintptr_t name =
      reinterpret_cast<uintptr_t>(dwoNameOf(skeleton).data()) - reinterpret_cast<uintptr_t>(strings->d_buf);
  if (name >= strings->d_size) return link();

  // libdw opens only the file that the skeleton names. So for this one call it gets a table of strings in
  // which that name is the descriptor's. Pages that stay zero cost no memory.
  const std::string path = fmt::format("/proc/self/fd/{}", dwo.get());
  const std::unique_ptr<char, void (*)(void*)> table(
      static_cast<char*>(calloc(strings->d_size + path.size() + 1, 1)), free);
  if (!table) throw std::bad_alloc();
  path.copy(table.get() + name, path.size());
  void *const real = std::exchange(strings->d_buf, table.get()), *const realRaw =
                                                                     std::exchange(raw->d_buf, table.get());
  Dwarf_CU* const split = link();
  raw->d_buf = realRaw;
  strings->d_buf = real;
  return split;
}

/// A kernel module's DWARF needs relocating. libdwfl does that, using the image's section addresses.
void Handle::relocate(const ElfImage& module) {
  ModuleFile source{module, module.reopen()};
  relocator_.reset(dwfl_begin(&moduleCallbacks));
  Dwfl_Module* const reported = dwfl_report_module(relocator_.get(), "module", 0, ~Dwarf_Addr{0});
  void** data = nullptr;
  if (dwfl_module_info(reported, &data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr)
    throw Error("{}", dwfl_errmsg(-1));
  *data = &source;
  dwfl_report_end(relocator_.get(), nullptr, nullptr);
  Dwarf_Addr bias = 0;
  dwarf_ = dwfl_module_getdwarf(reported, &bias);
  *data = nullptr;
  if (dwarf_ == nullptr) throw Error("{}", dwfl_errmsg(-1));
}

}  // namespace heatline::dwarf
