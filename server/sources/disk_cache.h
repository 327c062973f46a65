#pragma once

#include <filesystem>

#include "resolver/support/files.h"
#include "server/sources/source_text.h"

namespace heatline {

/// A text that was found at some path.
struct Sighting {
  std::string md5;
  /// The file's times when it was seen. No tool can set back `statusChanged`, so that time is reliable.
  FileTime modified, statusChanged;
  /// When it was last seen there.
  FileTime until;
};

/// The source texts and the indexes of binaries that heatline has seen. Any thread and any number of
/// processes may use one folder. It is never needed, so nothing here fails: what cannot be read or written is
/// simply not there.
///
///     sources-1/texts/MD5                              a zstd frame; its modification time is its last use
///     sources-1/paths/PATH'S MD5/MD5.TIME.TIME.TIME    an empty file for each sighting
///     indexes-1/HASH                                   see BinaryIndex; its time too is its last use
///
/// The number in a folder's name is the layout's version.
class DiskCache {
public:
  /// $XDG_CACHE_HOME/heatline, or ~/.cache/heatline. Empty if neither is known.
  static std::filesystem::path usualFolder();
  /// In bytes: $HEATLINE_CACHE_MIB, or 1 GiB.
  static uint64_t usualLimit();

  explicit DiskCache(const std::filesystem::path& folder = usualFolder(), uint64_t limit = usualLimit());

  /// Replaces what is stored of the same sighting.
  void store(const std::string& path, const Sighting& sighting, const SourceText& text) const;
  /// Returns the sightings in no particular order.
  std::vector<Sighting> sightingsOf(const std::string& path) const;
  /// Null if it is not there, or damaged.
  TextPointer load(const std::string& md5) const;

  /// Empty if the cache is another user's, or has no place.
  std::filesystem::path indexFolder() const;
  /// Makes the folder of indexes, and returns whether it is there.
  bool prepareForIndexes() const;
  /// Makes the cache fit its limit. Indexes can be made again, so they go before any text.
  void trim() const;
  /// How much can be added without anything being removed.
  uint64_t freeBytes() const;

  struct Usage {
    uint64_t texts = 0, indexes = 0, bytes = 0;
  };
  Usage usage() const;
  /// Removes all that heatline has put in the folder. Throws Error.
  void clear() const;

private:
  std::filesystem::path textFile(const std::string& md5) const;
  std::filesystem::path sightingsFolder(const std::string& path) const;
  std::optional<std::string> read(const std::string& md5) const;
  bool isUsable() const;
  bool prepare() const;
  void trimIfDue(uint64_t written) const;

  std::filesystem::path folder_, sources_;
  uint64_t limit_;
};

}  // namespace heatline
