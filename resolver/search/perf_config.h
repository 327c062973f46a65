#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heatline {

/// Returns the last value that the text of a perfconfig file gives to `section`.`key`. Both are in lower
/// case.
std::optional<std::string> perfConfigValue(std::string_view content, std::string_view section,
                                           std::string_view key);

/// Returns the value from the files that perf would read, which its environment variables choose.
std::optional<std::string> perfSetting(std::string_view section, std::string_view key);

}  // namespace heatline
