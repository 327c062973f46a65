#pragma once

#include <bit>
#include <bitset>
#include <optional>
#include <string_view>

#include "resolver/profile/input.h"
#include "resolver/profile/perf/records/health.h"
#include "resolver/profile/perf/records/metadata.h"

namespace heatline::perf {

struct Section {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// The start of a perf.data. That of a pipe gives the byte order and nothing else.
struct Header {
  static constexpr size_t pipeSize = 16;
  static constexpr size_t largestSize = 104;

  std::endian order = std::endian::little;
  bool isPipe = false;
  /// Of an attr together with the section of its ids.
  uint64_t attrSize = 0;
  Section attrs;
  Section data;
  std::bitset<256> features;

  /// perf fills the size in when it ends.
  bool unfinished() const { return !isPipe && data.size == 0; }
};

/// Empty unless `head` starts with one of perf.data's magic numbers.
std::optional<std::endian> byteOrderOf(std::string_view head);

/// Throws Error.
Header parseHeader(std::string_view head);

/// Reads the attrs and features of a file. Throws Error without the former; the latter may be missing.
Metadata readMetadata(const Input& input, const Header& header, Health& health);

}  // namespace heatline::perf
