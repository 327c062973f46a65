#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "resolver/names/demangle.h"
#include "resolver/profile/text/export_notes.h"
#include "resolver/profile/text/folded.h"
#include "resolver/profile/text/folded_frame.h"
#include "resolver/profile/write.h"
#include "resolver/support/words.h"

namespace heatline {
namespace text {
namespace {

/// Formats a frame as py-spy does, which most tools understand.
std::string foldFrame(const RecordedFrame& frame) {
  const std::string function = frame.function.empty() ? "[unknown]" : readableName(frame.function);
  const std::string name = escape(function);
  // Escape the colons of a file such as "a:1", or "a:1:12" would be read back as a line and a column.
  if (!frame.file.empty())
    return fmt::format("{} ({}:{})", name, escape(frame.file, isDigit(frame.file.back()) ? "():" : "()"),
                       frame.line);
  const RecordedFrame readBack = parseFoldedFrame(name);
  return readBack.function == name && readBack.file.empty() ? name : escape(function, ":]");
}

std::string foldLocation(const Profile& profile, const Location& location) {
  if (location.recorded == noId<RecordedFramesId> ||
      profile.recordedFrames[location.recorded].frames.empty()) {
    const std::string& path = profile.objects[location.object].path;
    const std::string base = path.substr(path.rfind('/') + 1);
    return foldFrame({.function = base.starts_with('[') ? base : "[" + base + "]"});
  }
  const std::vector<RecordedFrame>& frames = profile.recordedFrames[location.recorded].frames;
  std::string folded = foldFrame(frames.back());
  for (auto frame = frames.rbegin() + 1; frame != frames.rend(); ++frame)
    folded += fmt::format(";{}{}", foldFrame(*frame), inlinedMark);
  return folded;
}

/// Sums counts by folded stack, which merges threads and the addresses of one line.
std::map<std::string, Count> foldStacks(const Profile& profile, EventId event) {
  Table<LocationId, std::string> locations;
  for (const Location& location : profile.locations) locations.add(foldLocation(profile, location));

  std::map<std::string, Count> stacks;
  for (const Tally& tally : profile.tallies) {
    if (tally.event != event) continue;
    std::vector<LocationId> path;
    for (StackId stack = tally.stack; stack != noId<StackId>; stack = profile.stacks[stack].caller)
      path.push_back(profile.stacks[stack].location);
    std::string line;
    for (auto location = path.rbegin(); location != path.rend(); ++location)
      line.append(locations[*location]) += ';';
    line.pop_back();
    stacks[std::move(line)] += tally.count;
  }
  return stacks;
}

}  // namespace
}  // namespace text

void writeFolded(const Profile& profile, EventId event, std::ostream& out) {
  const std::map<std::string, Count> stacks = text::foldStacks(profile, event);
  Count total;
  for (const auto& [stack, count] : stacks) total += count;
  const int64_t period = total.samples > 0 ? std::max<int64_t>(total.weight / total.samples, 1) : 1;
  const bool onePeriod = std::ranges::all_of(stacks, [&](const auto& entry) {
    return entry.second.weight % period == 0 && entry.second.weight / period == entry.second.samples;
  });

  // The last number has no space before it, so that flame graph tools do not take this line for a stack.
  out << fmt::format("{}event={} unit={} numbers={} period={}\n", text::exportMark,
                     text::escape(profile.events[event].name, " "),
                     text::escape(profile.events[event].unit, " "), onePeriod ? "samples" : "weights",
                     period);
  for (const std::string& note : text::exportNotes(profile)) out << note << '\n';
  for (const auto& [stack, count] : stacks)
    out << fmt::format("{} {}\n", stack, onePeriod ? count.samples : count.weight);
}

}  // namespace heatline
