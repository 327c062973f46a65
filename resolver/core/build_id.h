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
  /// Empty unless `text` is whole bytes in hexadecimal.
  static BuildId fromHex(std::string_view text);

  const std::string& hex() const { return hex_; }
  bool empty() const { return hex_.empty(); }

  /// Whether both name one binary. perf keeps 20 bytes: it pads shorter ids with zeros and cuts longer ones.
  bool matches(const BuildId& other) const;

  auto operator<=>(const BuildId&) const = default;

private:
  std::string hex_;
};

}  // namespace heatline
