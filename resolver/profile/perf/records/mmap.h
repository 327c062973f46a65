#pragma once

#include <optional>
#include <string_view>

#include "resolver/core/build_id.h"
#include "resolver/profile/perf/records/record.h"

namespace heatline::perf {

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
  BuildId buildId;
  std::string_view path;
};

/// Returns nullopt for a damaged record.
std::optional<Mmap> parseMmap(const Record& record);

/// Whether this is one of the kernel's names for memory that has no file to read.
bool isAnonymous(std::string_view path);

}  // namespace heatline::perf
