#include "resolver/load/probed_lines.h"

#include "resolver/binary/probed_sites.h"

namespace heatline {
namespace {

void moveToSite(const dwarf::Site& site, std::vector<CompiledFrame>& frames) {
  auto frame = std::ranges::find_if(
      frames, [&](const CompiledFrame& other) { return other.file == site.file && other.line == site.line; });
  if (frame == frames.end()) frame = std::ranges::find(frames, site.owner, &CompiledFrame::function);
  // An inlined call may have no instruction of its own at the address where it starts.
  if (frame == frames.end()) frame = frames.insert(frames.begin(), CompiledFrame());
  *frame = {site.owner != nullptr ? site.owner : frame->function, site.file, site.line, site.column};
  frames.erase(frames.begin(), frame);
}

}  // namespace

void moveHitsToProbedLines(const Profile& profile, const MappedBinaries& binaries, Tasks& tasks,
                           Resolutions& resolutions) {
  std::map<std::pair<ObjectId, RecordedFramesId>, std::vector<const dwarf::Site*>> sites;
  for (const LocationId id : resolutions.ids()) {
    const auto [object, recorded, position] = profile.locations[id];
    if (recorded == noId<RecordedFramesId> || profile.recordedFrames[recorded].probe.empty() ||
        resolutions[id].frames.empty())
      continue;
    const auto [known, isNew] = sites.try_emplace({object, recorded});
    if (isNew)
      known->second = probedSitesOf(*ProbeName::parse(profile.recordedFrames[recorded].probe),
                                    *binaries.objects[object]->binary(), tasks);
    const auto here = std::ranges::equal_range(known->second, resolutions[id].address.value_or(0), {},
                                               &dwarf::Site::address);
    if (here.empty()) continue;
    moveToSite(*here.back(), resolutions[id].frames);
    resolutions[id].reason.reset();
  }
}

}  // namespace heatline
