#include "protocol/uri.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cstdint>

namespace heatline::protocol {

std::optional<std::string> pathOfUri(std::string_view uri) {
  if (!uri.starts_with("file:/")) return std::nullopt;
  uri.remove_prefix(uri.starts_with("file://localhost/") ? 16 : uri.starts_with("file://") ? 7 : 5);
  if (!uri.starts_with('/')) return std::nullopt;
  std::string path;
  for (size_t at = 0; at < uri.size(); ++at) {
    const std::string_view digits = uri.substr(at + 1, 2);
    uint8_t byte = 0;
    const bool escaped =
        uri[at] == '%' &&
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() == 2;
    path += escaped ? static_cast<char>(byte) : uri[at];
    if (escaped) at += 2;
  }
  return path.find('\0') == path.npos ? std::optional(path) : std::nullopt;
}

std::string uriOfPath(std::string_view path) {
  std::string uri = "file://";
  for (const char letter : path) {
    const auto byte = static_cast<uint8_t>(letter);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("/-._~").find(letter) != path.npos)
      uri += letter;
    else
      uri += fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace heatline::protocol
