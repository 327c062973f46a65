#pragma once

#include <optional>
#include <string_view>

#include "resolver/core/build_id.h"
#include "resolver/profile/perf/records/record.h"

namespace heatline::perf {

/// The kernel adds this to the path of an unlinked file.
constexpr std::string_view deletedMark = " (deleted)";

/// A view of an MMAP or MMAP2 record.
struct Mmap {
  Mode mode = Mode::Other;
  int32_t pid = 0;
  int32_t tid = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  bool executable = true;
  /// An MMAP2 record has either an inode or a build id.
  uint64_t inode = 0;
  /// Tells apart the files that had one inode number in turn. It is 0 where perf made the record itself.
  uint32_t generation = 0;
  BuildId buildId;
  std::string_view path;
  /// Whether the file had been unlinked or replaced by the time of the record.
  bool isDeleted = false;

  /// A memfd counts as anonymous memory, unless the kernel found an ELF file in it.
  bool isAnonymous() const;
};

/// Returns nullopt for a damaged record.
std::optional<Mmap> parseMmap(const Record& record);

/// Whether this is one of the kernel's names for memory that has no file to read.
bool isAnonymous(std::string_view path);

}  // namespace heatline::perf
