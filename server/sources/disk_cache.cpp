#include "server/sources/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

namespace fs = std::filesystem;

constexpr size_t sightingsPerPath = 1'000;
/// Trimming leaves room for one of this many parts of the limit.
constexpr uint64_t trimmingParts = 64;

/// Empty for a folder that cannot be read.
std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

uint64_t bytesOnDisk(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? static_cast<uint64_t>(status.st_blocks) * 512 : 0;
}

void markAsUsed(const fs::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

std::string fileNameOf(const Sighting& sighting) {
  return fmt::format("{}.{}.{}.{}", text::hexOf(sighting.md5), sighting.modified.time_since_epoch().count(),
                     sighting.statusChanged.time_since_epoch().count(),
                     sighting.until.time_since_epoch().count());
}

std::optional<Sighting> sightingNamed(const std::string& name) {
  std::string_view rest = name;
  Sighting sighting{text::bytesOfHex(text::takeUntil(rest, '.'))};
  for (FileTime* time : {&sighting.modified, &sighting.statusChanged, &sighting.until})
    *time = FileTime(std::chrono::nanoseconds(text::number<int64_t>(text::takeUntil(rest, '.')).value_or(0)));
  return fileNameOf(sighting) == name ? std::optional(sighting) : std::nullopt;
}

std::string compressed(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size)) throw Error("{}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

}  // namespace

fs::path DiskCache::usualFolder() {
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "heatline"}, {"HOME", ".cache/heatline"}})
    if (const char* folder = std::getenv(variable); folder != nullptr && folder[0] == '/')
      return fs::path(folder) / below;
  return {};
}

uint64_t DiskCache::usualLimit() {
  const char* const mebibytes = std::getenv("HEATLINE_CACHE_MIB");
  return uint64_t{text::number<uint32_t>(mebibytes != nullptr ? mebibytes : "").value_or(1'024)} << 20;
}

DiskCache::DiskCache(const fs::path& folder, uint64_t limit)
    : folder_(folder), sources_(folder.empty() ? folder : folder / "sources-1"), limit_(limit) {}

fs::path DiskCache::textFile(const std::string& md5) const { return sources_ / "texts" / text::hexOf(md5); }

fs::path DiskCache::sightingsFolder(const std::string& path) const {
  return sources_ / "paths" / text::hexOf(md5Of(path));
}

/// Another user's folder is neither believed nor written to.
bool DiskCache::isUsable() const {
  struct stat status{};
  return stat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

bool DiskCache::prepare() const {
  if (folder_.empty()) return false;
  // Under sudo, HOME may still be the user's, who could never use a folder that root made there.
  struct stat status{};
  fs::path existing = folder_;
  while (stat(existing.c_str(), &status) != 0 && existing != existing.parent_path())
    existing = existing.parent_path();
  if (status.st_uid != geteuid() && status.st_uid != 0) return false;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  return isUsable() && chmod(folder_.c_str(), 0700) == 0;
}

std::optional<std::string> DiskCache::read(const std::string& md5) const {
  const auto frame =
      isUsable() ? readWholeFile(textFile(md5), ZSTD_compressBound(sourceSizeLimit)) : std::nullopt;
  const uint64_t size = frame ? ZSTD_getFrameContentSize(frame->data(), frame->size()) : UINT64_MAX;
  if (size > sourceSizeLimit) return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), size, frame->data(), frame->size()) != size) return std::nullopt;
  markAsUsed(textFile(md5));
  return bytes;
}

TextPointer DiskCache::load(const std::string& md5) const {
  auto bytes = read(md5);
  const TextPointer text = bytes ? std::make_shared<const SourceText>(std::move(*bytes)) : nullptr;
  return text && text->md5() == md5 ? text : nullptr;
}

void DiskCache::store(const std::string& path, const Sighting& sighting, const SourceText& text) const try {
  if (!prepare()) return;
  const fs::path file = textFile(sighting.md5), folder = sightingsFolder(path);
  std::error_code ignored;
  const bool isNew = read(sighting.md5) != text.bytes();
  if (isNew) {
    fs::create_directories(file.parent_path(), ignored);
    replaceFile(file, compressed(text.bytes()));
  }

  std::vector<Sighting> others = sightingsOf(path);
  std::ranges::sort(others, std::greater(), &Sighting::until);
  const auto isSame = [&](const Sighting& other) {
    return other.md5 == sighting.md5 && other.statusChanged == sighting.statusChanged;
  };
  if (const auto same = std::ranges::find_if(others, isSame); same == others.end()) {
    fs::create_directories(folder, ignored);
    const Descriptor made(
        open((folder / fileNameOf(sighting)).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    for (size_t index = sightingsPerPath - 1; index < others.size(); ++index)
      fs::remove(folder / fileNameOf(others[index]), ignored);
  } else if (same->until < sighting.until) {
    fs::rename(folder / fileNameOf(*same), folder / fileNameOf(sighting), ignored);
  }
  if (isNew) trimIfDue(bytesOnDisk(file));
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): a full disk costs only the old texts
}

std::vector<Sighting> DiskCache::sightingsOf(const std::string& path) const {
  std::vector<Sighting> sightings;
  if (isUsable())
    for (const fs::path& entry : entriesOf(sightingsFolder(path)))
      if (auto sighting = sightingNamed(entry.filename())) sightings.push_back(std::move(*sighting));
  return sightings;
}

/// Trimming walks the whole cache. So it waits until all processes together have written a small part of the
/// limit, which the length of one file counts.
void DiskCache::trimIfDue(uint64_t written) const {
  constexpr uint64_t bytesPerMark = 4'096;
  const fs::path counter = sources_ / "written";
  const Descriptor file(open(counter.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0600));
  const std::string marks(written / bytesPerMark + 1, '.');
  if (write(file.get(), marks.data(), marks.size()) < 0) return;
  if (identityOf(file).value_or(FileIdentity()).size * bytesPerMark < limit_ / trimmingParts) return;
  if (unlink(counter.c_str()) == 0) trim();
}

fs::path DiskCache::indexFolder() const {
  std::error_code ignored;
  return !folder_.empty() && (isUsable() || !exists(folder_, ignored)) ? folder_ / "indexes-1" : fs::path();
}

bool DiskCache::prepareForIndexes() const {
  std::error_code error;
  return prepare() && (create_directory(indexFolder(), error), !error);
}

uint64_t DiskCache::freeBytes() const {
  const uint64_t size = limit_ - limit_ / trimmingParts;
  return size - std::min(size, usage().bytes);
}

/// Removes what was used longest ago, and then the sightings that have no text.
void DiskCache::trim() const {
  const uint64_t size = limit_ - limit_ / trimmingParts;
  std::vector<std::tuple<bool, FileTime, fs::path>> files;
  for (const bool isText : {false, true})
    for (const fs::path& file : entriesOf(isText ? sources_ / "texts" : indexFolder()))
      // The note that an index was tried outlasts the index, or it would be written again at once.
      files.emplace_back(isText || file.has_extension(), identityOf(file).value_or(FileIdentity()).modified,
                         file);
  std::ranges::sort(files);
  std::error_code ignored;
  uint64_t used = usage().bytes;
  if (used <= size) return;
  for (const auto& [isText, time, file] : files)
    if (const uint64_t bytes = bytesOnDisk(file); used > size && fs::remove(file, ignored))
      used -= std::min(used, bytes);
  for (const fs::path& folder : entriesOf(sources_ / "paths")) {
    for (const fs::path& entry : entriesOf(folder))
      if (const auto sighting = sightingNamed(entry.filename());
          !sighting || !identityOf(textFile(sighting->md5)))
        fs::remove(entry, ignored);
    rmdir(folder.c_str());
  }
}

DiskCache::Usage DiskCache::usage() const {
  Usage usage;
  if (!isUsable()) return usage;
  for (const fs::path& file : entriesOf(sources_ / "texts")) {
    ++usage.texts;
    usage.bytes += bytesOnDisk(file);
  }
  for (const fs::path& file : entriesOf(indexFolder())) {
    usage.indexes += file.has_extension() ? 0 : 1;
    usage.bytes += bytesOnDisk(file);
  }
  for (const fs::path& folder : entriesOf(sources_ / "paths")) usage.bytes += bytesOnDisk(folder);
  return usage;
}

void DiskCache::clear() const {
  for (const fs::path& entry : entriesOf(folder_))
    if (std::error_code error; (entry.filename().native().starts_with("sources-") ||
                                entry.filename().native().starts_with("indexes-")) &&
                               (fs::remove_all(entry, error), error))
      throw Error("cannot remove {}: {}", entry.string(), error.message());
}

}  // namespace heatline
