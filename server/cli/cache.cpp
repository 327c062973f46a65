#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "server/cli/context.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline::cli {

int cache(Context& context) {
  const std::filesystem::path folder = TextCache::usualFolder();
  if (folder.empty()) throw Error("there is no cache, because neither XDG_CACHE_HOME nor HOME is set");
  const TextCache cache;
  if (context.options.clear) cache.clear();
  const auto [texts, bytes] = cache.usage();
  const uint64_t limit = TextCache::usualLimit();
  if (context.options.json) {
    printJson({{"path", folder.native()}, {"texts", texts}, {"bytes", bytes}, {"limit", limit}});
    return 0;
  }
  const auto sizeLabel = [](uint64_t size) { return weightLabel(static_cast<double>(size), "bytes"); };
  fmt::print("{}\n{} source text{}, {} of at most {}\n", printable(folder.native()),
             numberLabel(static_cast<int64_t>(texts)), texts == 1 ? "" : "s", sizeLabel(bytes),
             sizeLabel(limit));
  return 0;
}

}  // namespace heatline::cli
