#include "resolver/elf/kallsyms.h"

#include "resolver/elf/places.h"
#include "resolver/elf/running_kernel.h"
#include "resolver/elf/symbol_lists.h"

namespace heatline {

Kallsyms::Kallsyms(Kernel kernel, const SearchPaths& search)
    : kernel_(std::move(kernel)), given_(search.kallsyms), sysroot_(search.sysroot) {}

Kallsyms::List Kallsyms::read() const {
  if (raw(kernel_.symbolAddress) == 0) return {};
  places::Paths paths;
  if (!given_.empty()) paths.push_back(given_);
  if (!sysroot_.empty() && sysroot_ != "/") paths.push_back(places::under(sysroot_, "/proc/kallsyms"));
  if (!kernel_.buildId.empty()) paths.push_back(places::kallsymsInPerfCache(kernel_.buildId));
  const bool isRunning = isRunningKernel(kernel_.buildId, kernel_.release);
  if (isRunning) paths.emplace_back("/proc/kallsyms");

  std::vector<std::string> log;
  std::optional<Problem> problem;
  for (const std::filesystem::path& path : paths) {
    std::optional<std::string> text = readWholeFile(path, size_t{512} << 20);
    SymbolTable symbols = text ? parseKallsyms(std::move(*text)) : SymbolTable();
    const Symbol* reference = symbols.named(kernel_.symbol);
    log.push_back(path.string() + ": " +
                  (reference != nullptr ? "taken for its names"
                   : text               ? "gives no address for " + kernel_.symbol
                                        : "no such file"));
    if (reference == nullptr && path == given_)
      problem = {Reason::UnusableKallsyms,
                 path.string() + " gives no address for " + kernel_.symbol + ", so it names nothing.",
                 "Copy /proc/kallsyms as root, since others see only zeros, and keep it as plain text."};
    if (reference == nullptr) continue;
    const uint64_t shift = reference->address - raw(kernel_.symbolAddress);
    uint64_t end = 0;
    for (const char* name : {"_etext", "_einittext"})
      if (const Symbol* marker = symbols.named(name)) end = std::max(end, marker->address);
    return {std::move(symbols), shift, end, std::move(log), problem};
  }
  if (!isRunning) log.emplace_back("/proc/kallsyms: is of another kernel");
  return {.log = std::move(log), .problem = problem};
}

const Kallsyms::List& Kallsyms::list() const {
  return list_.get([&] { return read(); });
}

std::string_view Kallsyms::nameAt(RuntimeAddress address) const {
  const List& list = this->list();
  const uint64_t listed = raw(address) + list.shift;
  // In another boot the kernel has moved as a whole, but modules have been placed anew.
  if (list.shift != 0 && (address < kernel_.symbolAddress || listed >= list.end)) return {};
  const Symbol* symbol = list.symbols.at(listed);
  return symbol != nullptr ? symbol->name : "";
}

}  // namespace heatline
