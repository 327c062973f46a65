#include "resolver/elf/kallsyms.h"

#include "resolver/elf/places.h"
#include "resolver/elf/running_kernel.h"
#include "resolver/elf/symbol_lists.h"

namespace heatline {

Kallsyms::Kallsyms(Kernel kernel, const SearchPaths& search)
    : kernel_(std::move(kernel)), given_(search.kallsyms), sysroot_(search.sysroot) {}

Kallsyms::List Kallsyms::read() const {
  places::Paths paths{given_};
  if (!sysroot_.empty() && sysroot_ != "/") paths.push_back(places::under(sysroot_, "/proc/kallsyms"));
  if (!kernel_.buildId.empty()) paths.push_back(places::kallsymsInPerfCache(kernel_.buildId));
  if (isRunningKernel(kernel_.buildId, kernel_.release)) paths.emplace_back("/proc/kallsyms");
  for (const std::filesystem::path& path : paths) {
    List list{parseKallsyms(readWholeFile(path, size_t{512} << 20).value_or(""))};
    const Symbol* reference = list.symbols.named(kernel_.symbol);
    if (reference == nullptr) continue;
    list.shift = reference->address - raw(kernel_.symbolAddress);
    for (const char* name : {"_etext", "_einittext"})
      if (const Symbol* end = list.symbols.named(name)) list.end = std::max(list.end, end->address);
    return list;
  }
  return {};
}

std::string_view Kallsyms::nameAt(RuntimeAddress address) const {
  if (raw(kernel_.symbolAddress) == 0) return {};
  const List& list = list_.get([&] { return read(); });
  const uint64_t listed = raw(address) + list.shift;
  // In another boot the kernel has moved as a whole, but modules have been placed anew.
  if (list.shift != 0 && (address < kernel_.symbolAddress || listed >= list.end)) return {};
  const Symbol* symbol = list.symbols.at(listed);
  return symbol != nullptr ? symbol->name : "";
}

}  // namespace heatline
