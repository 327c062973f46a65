#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "resolver/support/error.h"

namespace heatline::dwarf {

/// Reads DWARF's encodings from a range of bytes. Reading past the end throws Error.
class Cursor {
public:
  Cursor(std::string_view bytes, bool bigEndian) : rest_(bytes), bigEndian_(bigEndian) {}

  bool atEnd() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  uint8_t byte() {
    if (rest_.empty()) cutShort();
    const auto value = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  std::string_view bytes(uint64_t count) {
    if (count > rest_.size()) cutShort();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint64_t fixed(size_t size) {
    const std::string_view taken = bytes(size);
    uint64_t value = 0;
    for (size_t at = 0; at < size; ++at)
      value = value << 8 | static_cast<uint8_t>(taken[bigEndian_ ? at : size - 1 - at]);
    return value;
  }

  /// Reads the length that a unit or table starts with, and returns what it covers. The length's form also
  /// says how many bytes an offset has there.
  std::pair<Cursor, size_t> contribution() {
    const uint64_t length = fixed(4);
    const bool isDwarf64 = length == 0xffffffff;
    return {Cursor(bytes(isDwarf64 ? fixed(8) : length), bigEndian_), isDwarf64 ? 8 : 4};
  }

  [[gnu::always_inline]] uint64_t unsignedLeb() { return leb<false>(); }
  /// Returns the value in two's complement.
  [[gnu::always_inline]] uint64_t signedLeb() { return leb<true>(); }

  std::string_view string() {
    const std::string_view text = bytes(rest_.find('\0'));
    rest_.remove_prefix(1);
    return text;
  }

private:
  [[noreturn, gnu::noinline]] static void cutShort() { throw Error("a table ends in the middle of a value"); }

  template <bool Signed>
  [[gnu::always_inline]] uint64_t leb() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7fU} << shift;
      shift += 7;
      if (next < 0x80)
        return Signed && (next & 0x40) != 0 && shift < 64 ? value | ~uint64_t{0} << shift : value;
    }
    cutShort();
  }

  std::string_view rest_;
  bool bigEndian_;
};

}  // namespace heatline::dwarf
