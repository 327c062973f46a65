#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heatline::protocol {

/// Returns nullopt unless `uri` is a local file: URI. Clients escape differently, so compare paths, not URIs.
std::optional<std::string> pathOfUri(std::string_view uri);

/// `path` must be absolute.
std::string uriOfPath(std::string_view path);

}  // namespace heatline::protocol
