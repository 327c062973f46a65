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
    for (const Build& build : builds)
      notes.push_back(fmt::format("{}{} md5={:02x}", sourceMark, escape(path, " "),
                                  fmt::join(std::vector<uint8_t>(build.md5.begin(), build.md5.end()), "")));
  return notes;
}

bool readSourceNote(std::string_view comment, SourceBuilds& sources) {
  if (!dropPrefix(comment, sourceMark)) return false;
  Build& build = sources[unescape(takeWord(comment))].emplace_back();
  std::string_view digits = takeWord(comment);
  for (dropPrefix(digits, "md5="); digits.size() >= 2; digits.remove_prefix(2))
    build.md5 += static_cast<char>(hexNumber(digits.substr(0, 2)).value_or(0));
  return true;
}

}  // namespace heatline::text
