#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heatline {

enum class Compression { Gzip, Xz, Zstd };

/// Nothing unless `head` starts as data of one of those formats does.
std::optional<Compression> compressionOf(std::string_view head);

/// Decompresses one gzip member, xz stream or run of zstd frames, a piece at a time.
class Decompressor {
public:
  enum class Status { More, Ended, Damaged };
  struct Step {
    size_t written;
    Status status;
  };

  explicit Decompressor(Compression compression);

  /// Removes from `input` what it has read. With `More`, it needs more input if it left room in `output`.
  Step decompress(std::string_view& input, std::span<char> output) { return decompress_(input, output); }

private:
  std::function<Step(std::string_view&, std::span<char>)> decompress_;
};

/// The content of compressed data; nothing if `bytes` are not compressed. Throws Error with the cause alone
/// if they are damaged or hold more than `limit`.
std::optional<std::string> decompressed(std::string_view bytes, size_t limit);

}  // namespace heatline
