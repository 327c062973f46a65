#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heatline {

/// The content of xz, zstd or gzip data; nothing if `bytes` are none of these. Throws Error with the cause
/// alone if they are damaged or hold more than `limit`.
std::optional<std::string> unpacked(std::string_view bytes, size_t limit);

}  // namespace heatline
