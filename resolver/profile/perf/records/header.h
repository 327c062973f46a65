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

/// The perf.data header. In the pipe format it gives only the byte order.
struct Header {
  static constexpr size_t pipeSize = 16;
  static constexpr size_t largestSize = 104;

  std::endian order = std::endian::little;
  bool isPipe = false;
  /// The size of one attr plus the Section that locates its ids.
  uint64_t attrSize = 0;
  Section attrs;
  Section data;
  std::bitset<256> features;

  /// perf writes the data size only when it finishes recording.
  bool unfinished() const { return !isPipe && data.size == 0; }
};

/// Returns nullopt unless `head` starts with one of perf.data's magic numbers.
std::optional<std::endian> byteOrderOf(std::string_view head);

/// Throws Error if the header is invalid or truncated.
Header parseHeader(std::string_view head);

/// Reads a file's attrs and features. Missing attrs throw Error; missing features are noted in `health`.
Metadata readMetadata(const Input& input, const Header& header, Health& health);

}  // namespace heatline::perf
