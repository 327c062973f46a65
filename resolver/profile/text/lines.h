#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/profile/stream.h"

namespace heatline::text {

/// Consumes a byte order mark, if any, and makes the stream decode the encoding that it indicates.
void decodeByMark(Stream& stream);

bool isComment(std::string_view line);

/// Returns enough of the text to detect its format, without consuming it.
std::string_view peekHead(Stream& stream);

/// The first lines of `head` that are neither blank nor comments.
std::vector<std::string_view> openingLines(std::string_view head);
using Opening = std::span<const std::string_view>;

/// The number of leading lines that may be a title or a tool's log output.
constexpr size_t titleLines = 10;

/// Splits a stream into lines with any line ending, and keeps track of the lines that cannot be parsed.
class Lines {
public:
  explicit Lines(Stream& stream) : stream_(stream) {}

  /// Returns the next line, right-trimmed and valid until the next call. Throws Error if it is too long.
  std::optional<std::string_view> next();
  /// Returns the start of the line that next() will return. It invalidates the last line too.
  std::string_view peek();

  /// Records that `line`, which next() just returned, cannot be parsed.
  void reject(std::string_view line);
  /// Adds a problem if any line was rejected.
  void report(std::vector<Problem>& problems) const;

private:
  Stream& stream_;
  size_t number_ = 0;
  size_t rejected_ = 0;
  size_t firstRejected_ = 0;
  std::string excerpt_;
};

}  // namespace heatline::text
