#include "resolver/search/perf_config.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "resolver/support/files.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

bool equalsInAnyCase(std::string_view word, std::string_view lowerCase) {
  return std::ranges::equal(word, lowerCase, {}, [](unsigned char letter) { return std::tolower(letter); });
}

/// A value ends at a comment, and may have quotes and backslashes as in git's files.
std::string unquotedValue(std::string_view value) {
  std::string plain;
  size_t kept = 0;
  bool isQuoted = false;
  for (size_t at = 0; at < value.size() && (isQuoted || (value[at] != '#' && value[at] != ';')); ++at) {
    if (value[at] == '"') {
      isQuoted = !isQuoted;
      continue;
    }
    if (value[at] == '\\' && at + 1 < value.size()) ++at;
    plain += value[at];
    if (isQuoted || !text::isBlank(value[at])) kept = plain.size();
  }
  return plain.substr(0, kept);
}

bool isSwitchedOn(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && !text::isOneOf(value, {"", "0", "false", "no", "off"});
}

}  // namespace

std::optional<std::string> perfConfigValue(std::string_view content, std::string_view section,
                                           std::string_view key) {
  std::optional<std::string> value;
  bool isInSection = false;
  text::dropPrefix(content, text::byteOrderMark);
  while (!content.empty()) {
    std::string_view line = text::trim(text::takeLine(content));
    if (text::dropPrefix(line, "[")) isInSection = equalsInAnyCase(text::takeUntil(line, ']'), section);
    if (isInSection && equalsInAnyCase(text::trim(text::takeUntil(line, '=')), key))
      value = unquotedValue(text::trim(line));
  }
  return value;
}

std::optional<std::string> perfSetting(std::string_view section, std::string_view key) {
  std::vector<std::filesystem::path> files;
  const char *const only = std::getenv("PERF_CONFIG"), *const home = std::getenv("HOME");
  if (only != nullptr) files.emplace_back(only);
  if (only == nullptr && !isSwitchedOn("PERF_CONFIG_NOSYSTEM")) files.emplace_back("/etc/perfconfig");
  if (only == nullptr && home != nullptr && !isSwitchedOn("PERF_CONFIG_NOGLOBAL"))
    files.push_back(std::filesystem::path(home) / ".perfconfig");
  std::optional<std::string> value;
  for (const std::filesystem::path& file : files)
    if (auto later = perfConfigValue(readWholeFile(file, 1 << 20).value_or(""), section, key))
      value = std::move(later);
  return value;
}

}  // namespace heatline
