#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heatline {

enum class Compression { Gzip, Xz, Zstd };

/// Detects the compression format from the magic number at the start of `head`.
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

  /// Removes the consumed bytes from `input`. `More` with room left in `output` means that it needs input.
  Step decompress(std::string_view& input, std::span<char> output) { return decompress_(input, output); }

private:
  std::function<Step(std::string_view&, std::span<char>)> decompress_;
};

/// Decompresses `bytes`, or returns nullopt if they are not compressed. Throws Error, without a file name or
/// remedy, if they are damaged or expand to more than `limit` bytes.
std::optional<std::string> decompressed(std::string_view bytes, size_t limit);

}  // namespace heatline
