#include "resolver/heat/export.h"

#include "resolver/profile/builder.h"

namespace heatline {
namespace {

RecordedFrames recordedFramesOf(const Frames& frames, LocationId location,
                                const std::vector<bool>& isPlaced) {
  const auto numberOf = [&](const Line& line) {
    return isPlaced[indexOf(line.file)] ? line.placed : line.number;
  };
  RecordedFrames recorded;
  for (const Frame& frame : frames.at(location)) {
    const Function& function = frames.functions[frame.function];
    if (function.isPlaceholder && frame.line == noId<LineId>) continue;

    RecordedFrame& written = recorded.frames.emplace_back(RecordedFrame{function.symbol});
    if (frame.line == noId<LineId>) continue;
    const Line& line = frames.lines[frame.line];
    written.file = frames.files[line.file].path;
    written.line = numberOf(line);
    if (function.definition != noId<LineId> && frames.lines[function.definition].file == line.file)
      written.functionLine = numberOf(frames.lines[function.definition]);
  }
  return recorded;
}

}  // namespace

Profile selfContained(const SymbolizedProfile& symbolized, const Heat& heat, const SampleFilter& filter,
                      const std::vector<bool>& isPlaced) {
  const Profile& profile = symbolized.profile;
  ProfileBuilder builder(profile.format);
  Event shown = profile.events[heat.event];
  shown.parts.clear();
  shown.isDerived = false;
  const EventId event = builder.addEvent(std::move(shown));
  builder.profile().duration = profile.duration;
  builder.profile().summedRuns = profile.summedRuns * static_cast<uint32_t>(symbolized.paths.size());
  builder.profile().problems = profile.problems;

  Table<LocationId, LocationId> locations(profile.locations.size());
  for (const LocationId id : profile.locations.ids())
    locations[id] = builder.location({builder.object(profile.objects[profile.locations[id].object]),
                                      builder.recorded(recordedFramesOf(symbolized.frames, id, isPlaced))});
  Table<StackId, StackId> stacks(profile.stacks.size());
  for (const StackId id : profile.stacks.ids()) {
    const auto [caller, location] = profile.stacks[id];
    stacks[id] = builder.stack(caller == noId<StackId> ? caller : stacks[caller], locations[location]);
  }
  forEachTally(symbolized, heat.event, filter, [&](const Tally& tally) {
    builder.count(event, builder.thread(profile.threads[tally.thread]), stacks[tally.stack], tally.count);
  });
  return std::move(builder).finish();
}

}  // namespace heatline
