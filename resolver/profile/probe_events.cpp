#include "resolver/profile/probe_events.h"

#include <fmt/core.h>
#include <zlib.h>

#include <cctype>

#include "resolver/support/words.h"

namespace heatline {

std::optional<ProbeName> ProbeName::parse(std::string_view event) {
  const std::string_view group = text::takeUntil(event, ':');
  const size_t mark = event.rfind("_L");
  if ((group != "heatline" && !group.starts_with("heatline_")) || mark == event.npos) return std::nullopt;
  std::string_view rest = event.substr(mark + 2);
  const auto first = text::number<uint32_t>(text::takeUntil(rest, '_'));
  if (!first) return std::nullopt;
  ProbeName name{std::string(event.substr(0, mark)), *first, *first};
  if (!text::dropPrefix(rest, "to")) return name;
  name.lastLine = text::number<uint32_t>(text::takeUntil(rest, '_')).value_or(0);
  if (text::dropPrefix(rest, "b")) name.binary = text::number<uint32_t>(text::takeUntil(rest, '_'), 16);
  name.isForValues = rest.starts_with('v');
  return name.binary ? std::optional(name) : std::nullopt;
}

std::string ProbeName::stemOf(std::string_view sourcePath) {
  // The kernel allows 63 characters in an event's name.
  constexpr size_t longestStem = 28;
  std::string stem(sourcePath.substr(sourcePath.rfind('/') + 1, longestStem));
  std::ranges::replace_if(
      stem, [](uint8_t letter) { return letter >= 0x80 || std::isalnum(letter) == 0; }, '_');
  return stem.empty() || text::isDigit(stem.front()) ? "_" + stem : stem;
}

uint32_t ProbeName::checksumOf(std::string_view binaryPath) {
  const std::string_view name = binaryPath.substr(binaryPath.rfind('/') + 1);
  return crc32_z(0, reinterpret_cast<const Bytef*>(name.data()), name.size());
}

std::string ProbeName::text() const {
  return binary ? fmt::format("{}_L{}_to{}_b{:x}", stem, firstLine, lastLine, *binary)
                : fmt::format("{}_L{}", stem, firstLine);
}

}  // namespace heatline
