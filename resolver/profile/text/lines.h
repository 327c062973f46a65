#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/profile/stream.h"

namespace heatline::text {

/// Passes over a byte order mark, and has the stream decode what it announces.
void decodeByMark(Stream& stream);

bool isComment(std::string_view line);

/// Enough of the text to tell its format by, left unread.
std::string_view peekHead(Stream& stream);

/// The first lines of `head` that are neither blank nor comments.
std::vector<std::string_view> openingLines(std::string_view head);
using Opening = std::span<const std::string_view>;

/// How many of a file's first lines may be a title, or a tool's chatter.
constexpr size_t titleLines = 10;

/// The lines of a stream, whichever way they end, and an account of those that made no sense.
class Lines {
public:
  explicit Lines(Stream& stream) : stream_(stream) {}

  /// The next line without its trailing blanks, valid until the next call. Throws Error past the limit.
  std::optional<std::string_view> next();

  /// Notes that `line`, the last one given, cannot be read.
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
