#include "resolver/core/build_id.h"

#include <cctype>

#include "resolver/support/words.h"

namespace heatline {

BuildId BuildId::fromBytes(std::string_view bytes) {
  BuildId id;
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return id;
  id.hex_ = text::hexOf(bytes);
  return id;
}

BuildId BuildId::fromHex(std::string_view text) {
  BuildId id;
  if (text.size() % 2 != 0 || text.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
    return id;
  for (const unsigned char digit : text) id.hex_ += static_cast<char>(std::tolower(digit));
  return id;
}

bool BuildId::matches(const BuildId& other) const {
  const auto asPerfKeepsIt = [](std::string hex) {
    hex.resize(40, '0');
    return hex;
  };
  return !empty() && !other.empty() && asPerfKeepsIt(hex_) == asPerfKeepsIt(other.hex_);
}

}  // namespace heatline
