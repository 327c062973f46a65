#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace heatline::test {

using Json = nlohmann::json;

/// Whether a JSON string has this in it.
inline bool says(const Json& text, std::string_view part) {
  return text.is_string() && text.get<std::string>().find(part) != std::string::npos;
}

/// "app.c:12" for a row that has a `file` and a `line`.
inline std::string placeOfRow(const Json& row) {
  return std::filesystem::path(row["file"].get<std::string>()).filename().string() + ":" + row["line"].dump();
}

}  // namespace heatline::test
