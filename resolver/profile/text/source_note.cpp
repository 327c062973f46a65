#include "resolver/profile/text/source_note.h"

#include <fmt/format.h>

#include "resolver/core/words.h"
#include "resolver/profile/text/folded_frame.h"

namespace heatline::text {
namespace {

constexpr std::string_view sourceMark = "# heatline source=";

}  // namespace

std::vector<std::string> sourceNotes(const SourceBuilds& sources) {
  std::vector<std::string> notes;
  for (const auto& [path, builds] : sources)
    for (const auto& [time, md5] : builds) {
      std::string& note = notes.emplace_back(std::string(sourceMark) + escape(path, " "));
      if (time) note += fmt::format(" built={}", time->time_since_epoch().count());
      if (!md5.empty()) note += " md5=";
      for (const uint8_t byte : md5) note += fmt::format("{:02x}", byte);
    }
  return notes;
}

bool readSourceNote(std::string_view comment, SourceBuilds& sources) {
  if (!dropPrefix(comment, sourceMark)) return false;
  Build& build = sources[unescape(takeWord(comment))].emplace_back();
  while (!comment.empty()) {
    std::string_view value = takeWord(comment);
    const std::string_view key = takeUntil(value, '=');
    if (const auto time = number<int64_t>(value); time && key == "built")
      build.time = FileTime(std::chrono::nanoseconds(*time));
    for (; key == "md5" && value.size() >= 2; value.remove_prefix(2))
      build.md5 += static_cast<char>(hexNumber(value.substr(0, 2)).value_or(0));
  }
  return true;
}

}  // namespace heatline::text
