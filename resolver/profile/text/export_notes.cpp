#include "resolver/profile/text/export_notes.h"

#include <fmt/format.h>

#include <cmath>

#include "resolver/profile/text/folded_frame.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

constexpr std::string_view sourceMark = "# heatline source=", exactNote = "# heatline counts=exact",
                           runsMark = "# heatline runs=", incompleteMark = "# heatline incomplete=";

void readSourceNote(std::string_view fields, SourceStamps& sources) {
  SourceStamp& stamp = sources[unescape(takeWord(fields))].emplace_back();
  std::string_view digits = takeWord(fields);
  dropPrefix(digits, "md5=");
  stamp.md5 = bytesOfHex(digits);
}

void readIncompleteNote(std::string_view fields, std::vector<Problem>& problems) {
  const std::string_view code = takeWord(fields);
  const auto percent = dropPrefix(fields, "percent=") ? number<uint8_t>(fields) : std::nullopt;
  for (const Reason reason : reasonsOfIncompleteness)
    if (codeOf(reason) == code && std::ranges::count(problems, reason, &Problem::reason) == 0)
      problems.push_back({reason, fmt::format("It was exported from an incomplete recording ({}).", code),
                          "Record and export it again.",
                          percent ? std::optional(std::min(*percent / 100.0, 1.0)) : std::nullopt});
}

}  // namespace

std::vector<std::string> exportNotes(const Profile& profile) {
  std::vector<std::string> notes;
  for (const auto& [path, stamps] : profile.sources)
    for (const SourceStamp& stamp : stamps)
      notes.push_back(fmt::format("{}{} md5={}", sourceMark, escape(path, " "), hexOf(stamp.md5)));
  if (!profile.events.empty() && std::ranges::all_of(profile.events, &Event::isExact))
    notes.emplace_back(exactNote);
  if (profile.summedRuns > 1) notes.push_back(fmt::format("{}{}", runsMark, profile.summedRuns));
  for (const Problem& problem : profile.problems)
    if (problem.leavesIncomplete())
      notes.push_back(
          fmt::format("{}{}{}", incompleteMark, codeOf(problem.reason),
                      problem.share ? fmt::format(" percent={}", std::lround(*problem.share * 100)) : ""));
  return notes;
}

bool readExportNote(std::string_view comment, Profile& profile) {
  if (dropPrefix(comment, sourceMark))
    readSourceNote(comment, profile.sources);
  else if (dropPrefix(comment, incompleteMark))
    readIncompleteNote(comment, profile.problems);
  else if (dropPrefix(comment, runsMark))
    profile.summedRuns = std::max(1U, number<uint32_t>(trim(comment)).value_or(1));
  else if (trim(comment) == exactNote)
    for (Event& event : profile.events) event.isExact = true;
  else
    return false;
  return true;
}

}  // namespace heatline::text
