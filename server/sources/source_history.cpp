#include "server/sources/source_history.h"

#include <algorithm>

namespace heatline {

TextOnDisk TextOnDisk::refreshed(const std::string& path) const {
  // File times move in ticks, so a second write in the tick of the first can leave them as they were.
  constexpr std::chrono::milliseconds tick(20);
  TextOnDisk now;
  now.readAt_ = std::chrono::system_clock::now();
  const auto found = identityOf(path);
  if (!found) return now;
  now.identity = *found;
  now.statusChanged = statusChangeTime(path).value_or(now.readAt_);
  if (text && now.identity == identity && now.statusChanged == statusChanged &&
      std::chrono::abs(readAt_ - statusChanged) > tick)
    return *this;

  auto bytes = readWholeFile(path, sourceSizeLimit);
  if (bytes && identityOf(path) == found)
    now.text = text && text->bytes() == *bytes ? text : std::make_shared<const SourceText>(std::move(*bytes));
  return now;
}

SourceHistory::File& SourceHistory::fileAt(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return files_[path];
}

TextOnDisk SourceHistory::observe(const std::string& path) {
  File& file = fileAt(path);
  const std::lock_guard lock(file.mutex);
  observeInto(file, path);
  return file.current;
}

TextOnDisk SourceHistory::keep(const std::string& path, bool onlyNew) {
  File& file = fileAt(path);
  const std::lock_guard lock(file.mutex);
  observeInto(file, path);
  if (!isCacheUsed_ || file.versions.empty() || (onlyNew && file.versions.back().storedUntil))
    return file.current;
  for (Version& version : file.versions)
    if (std::exchange(version.storedUntil, version.sighting.until) != version.sighting.until)
      cache_.store(path, version.sighting, *version.kept.text());
  return file.current;
}

void SourceHistory::extendUntil(const std::string& path, FileTime time) {
  {
    File& file = fileAt(path);
    const std::lock_guard lock(file.mutex);
    if (!file.versions.empty())
      file.versions.back().sighting.until = std::max(file.versions.back().sighting.until, time);
  }
  keep(path);
}

void SourceHistory::observeInto(File& file, const std::string& path) {
  const FileTime now = std::chrono::system_clock::now();
  const TextOnDisk& current = file.current = file.current.refreshed(path);
  if (!current.text) return;
  std::deque<Version>& versions = file.versions;
  if (Sighting* last = versions.empty() ? nullptr : &versions.back().sighting;
      last != nullptr && last->statusChanged == current.statusChanged && last->md5 == current.text->md5()) {
    last->until = std::max(last->until, now);
    return;
  }
  if (!versions.empty()) versions.back().kept.pack(versions.size() > 1 ? &versions.end()[-2].kept : nullptr);
  forgetOld(versions);
  versions.push_back(
      {{current.text->md5(), current.identity.modified, current.statusChanged, now}, KeptText(current.text)});
}

void SourceHistory::forgetOld(std::deque<Version>& versions) {
  constexpr size_t fewest = 3, most = 1'000, bytesLimit = size_t{16} << 20;
  size_t bytes = 0;
  for (const Version& version : versions) bytes += version.kept.bytesUsed();
  while (versions.size() > (bytes > bytesLimit ? fewest : most)) {
    const auto unused = std::ranges::find_if(versions, [](const Version& old) { return !old.kept.isHeld(); });
    if (unused == versions.end()) return;
    bytes -= unused->kept.bytesUsed();
    versions.erase(unused);
  }
}

std::vector<Sighting> SourceHistory::sightingsOf(const std::string& path) {
  std::vector<Sighting> all = isCacheUsed_ ? cache_.sightingsOf(path) : std::vector<Sighting>();
  std::ranges::sort(all, {}, [](const Sighting& seen) { return std::pair(seen.statusChanged, seen.until); });
  File& file = fileAt(path);
  const std::lock_guard lock(file.mutex);
  for (const Version& version : file.versions) {
    Sighting own = version.sighting;
    const auto same = std::ranges::find_if(all, [&](const Sighting& other) {
      return other.statusChanged == own.statusChanged && other.md5 == own.md5;
    });
    if (same != all.end()) {
      own.until = std::max(own.until, same->until);
      all.erase(same);
    }
    const bool isLast = &version == &file.versions.back();
    all.insert(
        isLast ? all.end() : std::ranges::upper_bound(all, own.statusChanged, {}, &Sighting::statusChanged),
        own);
  }
  return all;
}

TextPointer SourceHistory::textOf(const std::string& path, const std::string& md5) {
  {
    File& file = fileAt(path);
    const std::lock_guard lock(file.mutex);
    const auto same = std::find_if(file.versions.rbegin(), file.versions.rend(),
                                   [&](const Version& version) { return version.sighting.md5 == md5; });
    if (same != file.versions.rend()) return same->kept.text();
  }
  return isCacheUsed_ ? cache_.load(md5) : nullptr;
}

}  // namespace heatline
