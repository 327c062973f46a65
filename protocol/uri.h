#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heatline::protocol {

/// Nothing unless it is a file: URI of this machine. Clients escape differently, so compare paths, not URIs.
std::optional<std::string> pathOfUri(std::string_view uri);

/// `path` is absolute.
std::string uriOfPath(std::string_view path);

}  // namespace heatline::protocol
