#include "resolver/search/running_kernel.h"

#include <elf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include <cstring>

namespace heatline {
namespace {

BuildId runningKernelId() {
  const std::string notes = readWholeFile("/sys/kernel/notes", 1 << 20).value_or("");
  const auto padded = [](size_t size) { return (size + 3) / 4 * 4; };
  for (size_t at = 0; at + sizeof(Elf32_Nhdr) <= notes.size();) {
    Elf32_Nhdr note;
    std::memcpy(&note, &notes[at], sizeof note);
    const size_t name = at + sizeof note, content = name + padded(note.n_namesz);
    at = content + padded(note.n_descsz);
    if (at <= notes.size() && note.n_type == NT_GNU_BUILD_ID && notes.compare(name, 3, "GNU") == 0)
      return BuildId::fromBytes(std::string_view(notes).substr(content, note.n_descsz));
  }
  return {};
}

}  // namespace

bool isRunningKernel(const BuildId& id, const std::string& release) {
  if (!id.empty()) return id.matches(runningKernelId());
  utsname system{};
  return uname(&system) == 0 && release == system.release;
}

ImagePointer runningVdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
  return ElfImage::fromBytes({reinterpret_cast<const char*>(header), size}, "[vdso]");
}

}  // namespace heatline
