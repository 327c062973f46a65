#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "resolver/profile/limits.h"
#include "resolver/profile/read.h"
#include "resolver/support/decompressor.h"

namespace heatline {

/// An input read from front to back, through any layers of compression and text encoding. It reports progress
/// and throws Cancelled, so that its readers need not.
class Stream {
public:
  class Layer;

  Stream(Input& input, const ReadOptions& options);
  ~Stream();

  /// Returns the next `count` bytes (fewer at the end) without consuming them. Valid until the next peek.
  std::string_view peek(size_t count);
  /// Consumes bytes that peek() has returned.
  void skip(size_t count);
  /// Reads all remaining bytes. Throws Error if they exceed `limit`.
  std::string rest(size_t limit = limits::wholeFile);

  /// Decompresses the rest of the stream as gzip or zstd.
  void unpack(Compression compression);
  /// See limits::freeInflation.
  size_t inflationRatio = limits::inflationRatio;
  /// Converts the rest of the stream to UTF-8. `encoding` is an iconv name.
  void decode(const char* encoding);

  /// Why a layer ended early, if one did.
  const std::optional<Problem>& fault() const { return fault_; }

private:
  Input& input_;
  const ReadOptions& options_;
  std::optional<Problem> fault_;
  std::unique_ptr<Layer> top_;
};

}  // namespace heatline
