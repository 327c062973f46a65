#include "resolver/profile/text/source_note.h"

#include <fmt/format.h>

#include "resolver/profile/text/folded_frame.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

constexpr std::string_view sourceMark = "# heatline source=";

}  // namespace

std::vector<std::string> sourceNotes(const SourceBuilds& sources) {
  std::vector<std::string> notes;
  for (const auto& [path, builds] : sources)
    for (const Build& build : builds)
      notes.push_back(fmt::format("{}{} md5={}", sourceMark, escape(path, " "), hexOf(build.md5)));
  return notes;
}

bool readSourceNote(std::string_view comment, SourceBuilds& sources) {
  if (!dropPrefix(comment, sourceMark)) return false;
  Build& build = sources[unescape(takeWord(comment))].emplace_back();
  std::string_view digits = takeWord(comment);
  dropPrefix(digits, "md5=");
  build.md5 = bytesOfHex(digits);
  return true;
}

}  // namespace heatline::text
