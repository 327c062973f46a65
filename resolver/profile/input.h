#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "resolver/support/descriptor.h"

namespace heatline {

/// The bytes of a profile. It uses read() and never mmap(), because profiles are overwritten while in use.
class Input {
public:
  /// Opens a regular file, or standard input for "-". Throws Error.
  static Input open(const std::filesystem::path& path);
  static Input fromBytes(std::string bytes);

  /// Returns nullopt for a pipe.
  std::optional<uint64_t> size() const { return size_; }
  /// The number of bytes that read() has consumed.
  uint64_t position() const { return position_; }

  /// Returns the next `count` bytes (fewer at the end) without consuming them. Valid until the next call.
  std::string_view peek(size_t count);
  /// read() and readAt() fill `into` unless the input ends, and return the number of bytes read.
  size_t read(std::span<char> into);
  /// Requires a known size. Does not change position().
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
