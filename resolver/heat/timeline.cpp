#include "resolver/heat/timeline.h"

#include <map>

namespace heatline {

std::vector<ThreadActivity> activityOf(const SymbolizedProfile& symbolized, EventId event,
                                       const SampleFilter& filter, const TimeRange& span, size_t slices) {
  const Profile& profile = symbolized.profile;
  std::map<std::pair<int32_t, int32_t>, ThreadActivity> byIds;
  Table<ThreadId, ThreadActivity*> byThread;
  for (const ThreadId id : profile.threads.ids()) {
    ThreadActivity& activity = byIds[{profile.threads[id].pid, profile.threads[id].tid}];
    activity.thread = id;
    byThread.add(&activity);
  }

  const uint64_t length = (span.to - span.from - 1) / slices + 1;
  const std::vector<bool> passing = talliesPassing(symbolized, event, filter);
  profile.timedSamples.forEach(span, [&](const TimedSample& sample) {
    if (!passing[sample.tally]) return;
    ThreadActivity& activity = *byThread[profile.tallies[sample.tally].thread];
    activity.weights.resize(slices);
    activity.sum += sample.weight;
    size_t slice = (sample.time - span.from) / length;
    auto left = static_cast<uint64_t>(sample.weight);
    for (uint64_t room = length - (sample.time - span.from) % length; sample.isWait && left > room;
         room = length) {
      activity.weights[slice++] += static_cast<int64_t>(room);
      left -= room;
    }
    activity.weights[slice] += static_cast<int64_t>(left);
  });

  std::vector<ThreadActivity> threads;
  for (auto& [ids, activity] : byIds)
    if (!activity.weights.empty()) threads.push_back(std::move(activity));
  return threads;
}

}  // namespace heatline
