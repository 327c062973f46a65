#include "resolver/search/kallsyms.h"

#include "resolver/search/places.h"
#include "resolver/search/running_kernel.h"

namespace heatline {
namespace {

constexpr const char* runningList = "/proc/kallsyms";

/// Returns null if there is no such file.
std::shared_ptr<const KernelSymbolList> readKallsyms(const std::filesystem::path& path) {
  std::optional<std::string> text = readWholeFile(path, size_t{512} << 20);
  return text ? std::make_shared<const KernelSymbolList>(std::move(*text)) : nullptr;
}

/// Caches the most recently accepted symbol list, for as long as a profile uses it.
class LastList {
public:
  std::shared_ptr<const KernelSymbolList> of(const std::optional<FileIdentity>& file) {
    const std::lock_guard lock(mutex_);
    return file && file == file_ ? symbols_.lock() : nullptr;
  }
  void set(const std::optional<FileIdentity>& file, const std::shared_ptr<const KernelSymbolList>& symbols) {
    const std::lock_guard lock(mutex_);
    file_ = file;
    symbols_ = symbols;
  }

private:
  std::mutex mutex_;
  std::optional<FileIdentity> file_;
  std::weak_ptr<const KernelSymbolList> symbols_;
} lastList;

}  // namespace

Kallsyms::Kallsyms(Kernel kernel, const SearchPaths& search)
    : kernel_(std::move(kernel)), given_(search.kallsyms), sysroot_(search.sysroot) {}

Kallsyms::List Kallsyms::read() const {
  if (raw(kernel_.symbolAddress) == 0) return {};
  places::Paths paths;
  if (!given_.empty()) paths.push_back(given_);
  if (!sysroot_.empty() && sysroot_ != "/") paths.push_back(places::under(sysroot_, runningList));
  if (!kernel_.buildId.empty()) paths.push_back(places::kallsymsInPerfCache(kernel_.buildId));
  const bool isRunning = isRunningKernel(kernel_.buildId, kernel_.release);
  if (isRunning) paths.emplace_back(runningList);

  std::vector<std::string> log;
  std::optional<Problem> problem;
  for (const std::filesystem::path& path : paths) {
    const std::optional<FileIdentity> file = identityOf(path);
    const auto earlier = lastList.of(file);
    const auto symbols = earlier ? earlier : readKallsyms(path);
    const std::optional<uint64_t> reference = symbols ? symbols->addressOf(kernel_.symbol) : std::nullopt;
    log.push_back(path.string() + ": " +
                  (reference ? "taken for its names"
                   : symbols ? "gives no address for " + kernel_.symbol
                             : "no such file"));
    if (!reference && path == given_)
      problem = {Reason::UnusableKallsyms,
                 path.string() + " gives no address for " + kernel_.symbol + ", so it names nothing.",
                 "Copy /proc/kallsyms as root, since others see only zeros. Do not compress it or save it as "
                 "UTF-16."};
    if (!reference) continue;
    lastList.set(file, symbols);
    const uint64_t shift = *reference - raw(kernel_.symbolAddress);
    return {symbols, path == runningList, earlier != nullptr, shift, std::move(log), problem};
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
  const KernelSymbolList* symbols = list.symbols.get();
  if (symbols == nullptr) return {};
  if (address < kernel_.symbolAddress || listed >= symbols->end()) {
    // Between boots the kernel moves as a whole but modules move independently, so the shift does not apply.
    if (list.shift != 0) return {};
    if (list.isRunning) {
      // In the running kernel, modules and BPF programs come and go. The next profile is likely to sample
      // them too, so drop the cached list to make that load read a fresh one from the start.
      lastList.set({}, nullptr);
      if (list.isEarlier) symbols = present_.get([] { return readKallsyms(runningList); }).get();
    }
  }
  return symbols != nullptr ? symbols->nameAt(listed) : "";
}

}  // namespace heatline
