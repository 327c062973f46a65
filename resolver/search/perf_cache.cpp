#include "resolver/search/perf_cache.h"

#include "resolver/search/places.h"
#include "resolver/support/error.h"
#include "resolver/support/files.h"

namespace heatline {
namespace {

/// perf itself makes a hard link where it can, which `cp` and some linkers then overwrite with the next
/// build. So an entry with several links is replaced by a copy.
void keepCopy(const ElfImage& image, const std::filesystem::path& copy) {
  if (const auto kept = identityOf(copy);
      kept && kept->size == image.bytes().size() && std::filesystem::hard_link_count(copy) == 1)
    return;
  replaceFile(copy, image.bytes());
}

}  // namespace

void keepInPerfCache(const FoundBinary& found, const std::filesystem::path& recordedPath,
                     const std::map<std::string, std::filesystem::path>& splitFiles) {
  namespace fs = std::filesystem;
  const std::string id = found.runtime->buildId().hex();
  if (id.empty()) return;
  const fs::path cache = places::perfCache(), link = places::buildIdLink(cache, id);
  const auto failure = [&](const std::string& cause) {
    return Error("cannot keep a copy of {} in {}: {}", recordedPath.string(), cache.string(), cause);
  };
  try {
    if (!is_directory(link)) {
      const fs::path entry = recordedPath.lexically_normal().relative_path() / id;
      // The copy must not be open to more people than the binary is.
      if (create_directories(cache / entry)) permissions(cache / entry, fs::perms::owner_all);
      create_directories(link.parent_path());
      remove(link);
      create_directory_symlink("../.." / entry, link);
    }
    if (found.debug && found.debug != found.runtime) keepCopy(*found.debug, link / "debug");
    for (const auto& [name, path] : splitFiles) keepCopy(*ElfImage::open(path), link / name);
    keepCopy(*found.runtime, link / "elf");
  } catch (const fs::filesystem_error& error) {
    throw failure(error.code().message());
  } catch (const Error& error) {
    throw failure(error.what());
  }
}

}  // namespace heatline
