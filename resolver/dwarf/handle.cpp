#include "resolver/dwarf/handle.h"

#include <fcntl.h>
#include <gelf.h>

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

Handle::Handle(const DebugSections& sections) {
  const ElfImage& image = sections.image();
  if (image.isRelocatable()) {
    relocate(image);
  } else {
    const Descriptor file = image.reopen();
    elf_ = sections.newHandle(file);
    owned_.reset(dwarf_ = dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    if (dwarf_ == nullptr) throw Error("{}", dwarf_errmsg(-1));
    elf_cntl(elf_.get(), ELF_C_FDDONE);
  }

  const auto bytesOf = [&](const std::string& kind) -> std::string_view {
    const Section* section = image.section(".debug_" + kind);
    if (section == nullptr) section = image.section(".zdebug_" + kind);
    if (section == nullptr) return {};
    const Elf_Data* data =
        elf_getdata(elf_getscn(dwarf_getelf(dwarf_), section - image.sections().data()), nullptr);
    if (data == nullptr || data->d_buf == nullptr) return {};
    return {static_cast<const char*>(data->d_buf), data->d_size};
  };
  lineSections_ = {bytesOf("line"), bytesOf("line_str"), bytesOf("str"), image.isBigEndian()};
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
