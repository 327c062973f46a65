#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace heatline {

/// The identity that a linker gives a binary. Empty when there is none.
class BuildId {
public:
  BuildId() = default;
  static BuildId fromBytes(std::string_view bytes);
  /// Returns an empty id unless `text` is an even number of hexadecimal digits.
  static BuildId fromHex(std::string_view text);

  const std::string& hex() const { return hex_; }
  bool empty() const { return hex_.empty(); }

  /// Whether both ids name the same binary, given that perf zero-pads or truncates ids to 20 bytes.
  bool matches(const BuildId& other) const;

  auto operator<=>(const BuildId&) const = default;

private:
  std::string hex_;
};

}  // namespace heatline
