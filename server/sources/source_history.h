#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "server/sources/disk_cache.h"
#include "server/sources/kept_text.h"

namespace heatline {

/// A file's text, and the state of the file that it was read from.
struct TextOnDisk {
  /// Null if the file cannot be read.
  TextPointer text;
  FileIdentity identity;
  FileTime statusChanged;

  /// Returns this if the file is as it was, and otherwise reads it.
  TextOnDisk refreshed(const std::string& path) const;

private:
  FileTime readAt_;
};

/// The versions of source files that heatline has seen: in this process, and through the cache in others. Any
/// thread but the loop may call it, since it reads, compresses and writes files.
class SourceHistory {
public:
  explicit SourceHistory(DiskCache cache = DiskCache()) : cache_(std::move(cache)) {}

  /// Unlike the other members, this one may also be called on the loop.
  void useCache(bool isUsed) { isCacheUsed_ = isUsed; }

  /// Notes in memory what the file holds now.
  TextOnDisk observe(const std::string& path);
  /// The same for a file with samples, whose versions also go to the cache. With `onlyNew`, the cache is
  /// written only if there is a version that it lacks.
  TextOnDisk keep(const std::string& path, bool onlyNew = false);
  /// Notes that the file's present text counts as having been there until `time`, which is in the future. A
  /// build whose clock runs ahead then keeps that text through later edits.
  void extendUntil(const std::string& path, FileTime time);

  /// Returns the file's versions, the oldest first. The last is what it held when it was last observed.
  std::vector<Sighting> sightingsOf(const std::string& path);
  /// Returns null if the text is not known. The cache may have stored it under another path.
  TextPointer textOf(const std::string& path, const std::string& md5);

private:
  struct Version {
    Sighting sighting;
    KeptText kept;
    /// The sighting's end as it was last written to the cache.
    std::optional<FileTime> storedUntil;
  };
  struct File {
    std::mutex mutex;
    TextOnDisk current;
    /// All but the last are packed.
    std::deque<Version> versions;
  };

  File& fileAt(const std::string& path);
  static void observeInto(File& file, const std::string& path);
  static void forgetOld(std::deque<Version>& versions);

  const DiskCache cache_;
  std::atomic<bool> isCacheUsed_ = true;
  std::mutex mutex_;
  std::unordered_map<std::string, File> files_;
};

}  // namespace heatline
