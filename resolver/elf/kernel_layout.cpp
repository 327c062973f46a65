#include "resolver/elf/kernel_layout.h"

#include <elf.h>

#include <algorithm>

#include "resolver/elf/symbols.h"

namespace heatline {

bool isLastingModuleCode(const Section& section) {
  return section.isCode() && !section.name.starts_with(".init");
}

void layOutModule(std::vector<Section>& sections) {
  uint64_t next = moduleBase;
  const auto place = [&](Section& section) {
    const uint64_t alignment = std::max<uint64_t>(section.alignment, 1);
    section.address = (next + alignment - 1) / alignment * alignment;
    next = section.address + section.size;
  };
  for (Section& section : sections)
    if (isLastingModuleCode(section)) place(section);
  next += moduleBase;
  for (Section& section : sections)
    if ((section.flags & SHF_ALLOC) != 0 && !isLastingModuleCode(section)) place(section);
}

bool hasCertainPlace(const Section& section, const std::vector<Section>& sections) {
  return std::none_of(sections.data(), &section, [](const Section& earlier) {
    return earlier.name == ".plt" || earlier.name == ".stubs" || earlier.name == ".text.ftrace_trampoline";
  });
}

std::optional<ElfAddress> throughEntryTrampoline(RuntimeAddress address, uint32_t cpus,
                                                 const SymbolTable& vmlinux) {
  constexpr uint64_t firstPage = 0xfffffe0000006000, perCpu = 0x2c000, pageSize = 0x1000;
  const uint64_t distance = raw(address) - firstPage;
  if (raw(address) < firstPage || distance / perCpu >= cpus || distance % perCpu >= pageSize)
    return std::nullopt;
  for (const char* name : {"_entry_trampoline", "__entry_trampoline_start", "entry_SYSCALL_64_trampoline"})
    if (const Symbol* symbol = vmlinux.named(name)) return ElfAddress{symbol->address + distance % perCpu};
  return std::nullopt;
}

}  // namespace heatline
