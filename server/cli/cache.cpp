#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "resolver/support/words.h"
#include "server/cli/context.h"
#include "server/record/idle.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline::cli {
namespace {

const char* outcomeLabel(IndexOutcome outcome) {
  switch (outcome) {
  case IndexOutcome::Written: return "is indexed";
  case IndexOutcome::AlreadyThere: return "has an index already";
  case IndexOutcome::NoDwarf:
    return "has no DWARF; build it with -g, or find its debug file with --debug-dir";
  case IndexOutcome::TooSmall: return "has too little DWARF to gain from an index";
  case IndexOutcome::TooLarge: return "gets no index, which would take more than half of HEATLINE_CACHE_MIB";
  case IndexOutcome::NotIndexable: break;
  }
  return "gets no index, since its DWARF is split or damaged";
}

/// Returns false if a binary that could gain from an index has none.
bool writeIndexes(const Context& context, const DiskCache& cache) {
  if (context.options.idle) awaitIdleProcessors(std::chrono::seconds(3));
  // A script may have removed the cache meanwhile.
  if (std::error_code ignored; context.options.idle && !exists(cache.indexFolder(), ignored)) return true;
  if (!cache.prepareForIndexes())
    throw Error("the cache, {}, must be a writable folder of your own", DiskCache::usualFolder().string());
  const Descriptor folder(open(cache.indexFolder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (const sched_param none{}; context.options.idle) {
    sched_setscheduler(0, SCHED_IDLE, &none);
    // The kernel shares time among sessions first, so a session of its own needs a low priority too.
    if (getsid(0) == getpid()) std::ofstream("/proc/self/autogroup") << 19;
    // One index takes as much memory as its DWARF. A later run asks again for those that are left out.
    if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0) return true;
  }
  SearchPaths search = context.workspace.selection().pathConfig.search;
  search.indexFolder = cache.indexFolder();
  bool areAllDone = true;
  for (const std::string& binary : context.options.toIndex) try {
      const IndexOutcome outcome =
          Resolver().writeIndex(binary, {DiskCache::usualLimit() / 2, cache.freeBytes()}, search);
      fmt::print(stderr, "{} {}.\n", printable(binary), outcomeLabel(outcome));
      cache.trim();
      areAllDone &= outcome == IndexOutcome::Written || outcome == IndexOutcome::AlreadyThere ||
                    outcome == IndexOutcome::TooSmall;
    } catch (const Error& error) {
      fmt::print(stderr, "heatline: {}\n", printable(error.what()));
      areAllDone = false;
    }
  return areAllDone;
}

}  // namespace

int cache(Context& context) {
  const std::filesystem::path folder = DiskCache::usualFolder();
  if (folder.empty()) throw Error("there is no cache, because neither XDG_CACHE_HOME nor HOME is set");
  if (const char* limit = std::getenv("HEATLINE_CACHE_MIB");
      limit != nullptr && *limit != 0 && !text::number<uint32_t>(limit))
    fmt::print(stderr, "HEATLINE_CACHE_MIB is ignored, since it is not a plain number of MiB.\n");
  const DiskCache cache;
  if (context.options.clear) cache.clear();
  if (!context.options.toIndex.empty() && !writeIndexes(context, cache)) return 1;
  const auto [texts, indexes, bytes] = cache.usage();
  const uint64_t limit = DiskCache::usualLimit();
  if (context.options.json) {
    printJson({{"path", folder.native()},
               {"texts", texts},
               {"indexes", indexes},
               {"bytes", bytes},
               {"limit", limit}});
    return 0;
  }
  const auto sizeLabel = [](uint64_t size) { return weightLabel(static_cast<double>(size), "bytes"); };
  fmt::print("{}\n{} source text{}, {} index{}, {} of at most {}\n", printable(folder.native()),
             numberLabel(static_cast<int64_t>(texts)), texts == 1 ? "" : "s", indexes,
             indexes == 1 ? "" : "es", sizeLabel(bytes), sizeLabel(limit));
  return 0;
}

}  // namespace heatline::cli
