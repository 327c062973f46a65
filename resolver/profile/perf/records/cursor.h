#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace heatline::perf {

/// Loads a number in the recording's byte order. Nothing in perf.data is reliably aligned.
template <class Number>
Number load(std::string_view bytes, size_t offset, std::endian order) {
  Number value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  if (order == std::endian::native) [[likely]]
    return value;
  return static_cast<Number>(__builtin_bswap64(value) >> (64 - 8 * sizeof value));
}

/// A view of 64-bit words in the recorder's byte order.
struct Words {
  std::string_view bytes;
  std::endian order = std::endian::native;

  size_t size() const { return bytes.size() / 8; }
  bool empty() const { return bytes.size() < 8; }
  uint64_t operator[](size_t index) const { return load<uint64_t>(bytes, index * 8, order); }
};

/// Reads fields in sequence. Reads past the end yield zeros or empty views, so check ok() once at the end.
class Cursor {
public:
  Cursor(std::string_view bytes, std::endian order) : rest_(bytes), order_(order) {}

  bool ok() const { return ok_; }
  size_t remaining() const { return rest_.size(); }

  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  int32_t i32() { return static_cast<int32_t>(u32()); }
  uint64_t u64() { return number<uint64_t>(); }

  std::string_view bytes(uint64_t count) {
    if (count > rest_.size()) [[unlikely]]
      return fail();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  void skip(uint64_t count) { bytes(count); }

  /// Reads `count` entries of `width` words each.
  Words words(uint64_t count, size_t width = 1) {
    return {count > rest_.size() ? fail() : bytes(count * width * 8), order_};
  }

  /// Reads a string that is zero-padded to `size` bytes.
  std::string_view text(uint64_t size) {
    const std::string_view padded = bytes(size);
    return padded.substr(0, padded.find('\0'));
  }
  /// Reads a string that fills the rest of the record.
  std::string_view trailingText() { return text(rest_.size()); }
  /// Reads a string preceded by its padded size, as in the header's feature sections.
  std::string_view sizedText() { return text(u32()); }

private:
  template <class Number>
  Number number() {
    if (rest_.size() < sizeof(Number)) [[unlikely]] {
      fail();
      return 0;
    }
    const auto value = load<Number>(rest_, 0, order_);
    rest_.remove_prefix(sizeof(Number));
    return value;
  }

  std::string_view fail() {
    ok_ = false;
    rest_ = {};
    return {};
  }

  std::string_view rest_;
  std::endian order_;
  bool ok_ = true;
};

}  // namespace heatline::perf
