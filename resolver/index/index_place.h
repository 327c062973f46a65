#pragma once

#include "resolver/elf/image.h"
#include "resolver/index/index_file.h"

namespace heatline {

/// Where the index of a binary belongs, and what it must have been made from. The path depends on the
/// binary's path alone, so that the index of a new build or a better debug file replaces the old one.
struct IndexPlace {
  std::filesystem::path path;
  std::string identity;

  /// Returns nothing if the DWARF is too small to gain from an index, or if `folder` is empty. `alt` may be
  /// null.
  static std::optional<IndexPlace> of(const std::filesystem::path& folder, const ElfImage& runtime,
                                      const ElfImage& debug, const ElfImage* alt);

  /// Returns null unless the file is there and has this identity.
  std::unique_ptr<IndexFile> open() const;

  /// A note beside the index keeps each command from trying again, where writing fails or the cache has no
  /// room. noteAttempt throws Error.
  void noteAttempt() const;
  bool wasJustTried() const;
};

}  // namespace heatline
