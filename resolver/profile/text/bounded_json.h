#pragma once

#include <nlohmann/json.hpp>
#include <stop_token>
#include <string_view>

namespace heatline::text {

/// Parses JSON without the members named `skipped`. Throws Error for bad syntax, and past the limits
/// of depth and of values.
nlohmann::json boundedJson(std::string_view text, std::string_view skipped, const std::stop_token& stop);

}  // namespace heatline::text
