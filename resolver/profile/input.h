#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "resolver/support/descriptor.h"

namespace heatline {

/// The bytes of a profile. They are read and never mapped, because profiles are overwritten while in use.
class Input {
public:
  /// A regular file, or "-" for standard input. Throws Error.
  static Input open(const std::filesystem::path& path);
  static Input fromBytes(std::string bytes);

  /// Known for all but a pipe.
  std::optional<uint64_t> size() const { return size_; }
  /// How far read() has come.
  uint64_t position() const { return position_; }

  /// The next bytes, left unread; fewer than `count` only at the end. Valid until the next call.
  std::string_view peek(size_t count);
  /// Both fill `into` unless the input ends, and return how much they filled.
  size_t read(std::span<char> into);
  /// Needs a known size, and leaves the position as it is.
  size_t readAt(uint64_t offset, std::span<char> into) const;

private:
  Input() = default;
  size_t readFile(std::optional<uint64_t> offset, std::span<char> into) const;
  std::optional<uint64_t> fileOffset(uint64_t offset) const;

  Descriptor file_;
  std::optional<uint64_t> size_;
  uint64_t position_ = 0;
  /// What was peeked from `bufferStart_` on, or the whole input when it is in memory.
  std::string buffer_;
  uint64_t bufferStart_ = 0;
};

}  // namespace heatline
