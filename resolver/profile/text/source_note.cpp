#include "resolver/profile/text/source_note.h"

#include <fmt/format.h>

#include "resolver/profile/text/folded_frame.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

constexpr std::string_view sourceMark = "# heatline source=";

}  // namespace

std::vector<std::string> sourceNotes(const SourceStamps& sources) {
  std::vector<std::string> notes;
  for (const auto& [path, stamps] : sources)
    for (const SourceStamp& stamp : stamps)
      notes.push_back(fmt::format("{}{} md5={}", sourceMark, escape(path, " "), hexOf(stamp.md5)));
  return notes;
}

bool readSourceNote(std::string_view comment, SourceStamps& sources) {
  if (!dropPrefix(comment, sourceMark)) return false;
  SourceStamp& stamp = sources[unescape(takeWord(comment))].emplace_back();
  std::string_view digits = takeWord(comment);
  dropPrefix(digits, "md5=");
  stamp.md5 = bytesOfHex(digits);
  return true;
}

}  // namespace heatline::text
