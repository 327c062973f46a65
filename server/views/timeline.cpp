#include "server/views/timeline.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "resolver/heat/events.h"
#include "resolver/profile/waiting.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {
namespace {

struct ThreadGroup {
  std::string name;
  std::vector<int32_t> tids;
  std::vector<int64_t> running, waiting;

  void add(const ThreadGroup& other) {
    tids.insert(tids.end(), other.tids.begin(), other.tids.end());
    for (const auto weights : {&ThreadGroup::running, &ThreadGroup::waiting}) {
      (this->*weights).resize(std::max((this->*weights).size(), (other.*weights).size()));
      std::ranges::transform(other.*weights, this->*weights, (this->*weights).begin(), std::plus());
    }
  }
};

int64_t sumOfSlices(const std::vector<int64_t>& weights) {
  return std::accumulate(weights.begin(), weights.end(), int64_t{0});
}

void sortByActivity(std::vector<ThreadGroup>& groups) {
  std::ranges::stable_sort(groups, std::greater(), [](const ThreadGroup& group) {
    return std::pair(sumOfSlices(group.running), sumOfSlices(group.waiting));
  });
}

/// The threads of a pool have one name, perhaps with a number. The busiest few keep rows of their own.
std::vector<ThreadGroup> inFewRows(std::vector<ThreadGroup> threads, size_t mostRows) {
  if (mostRows == 0 || threads.size() <= mostRows) return threads;
  const size_t alone = mostRows / 2;
  std::map<std::string, ThreadGroup> byName;
  for (const ThreadGroup& thread : std::span(threads).subspan(alone)) {
    ThreadGroup& pool = byName[thread.name.substr(0, thread.name.find_last_not_of("0123456789#-_/: ") + 1)];
    pool.add(thread);
    pool.name = thread.name;
  }
  std::vector<ThreadGroup> pools;
  for (auto& [name, pool] : byName) {
    if (pool.tids.size() > 1) pool.name = name;
    pools.push_back(std::move(pool));
  }
  sortByActivity(pools);
  threads.resize(alone);
  for (const ThreadGroup& pool : pools)
    if (threads.size() < mostRows) {
      threads.push_back(pool);
    } else {
      threads.back().add(pool);
      threads.back().name = "others";
    }
  return threads;
}

Timeline::Row timelineRowOf(const ThreadGroup& group, const Event& event, double sliceLength, size_t slices) {
  const size_t threads = group.tids.size();
  Timeline::Row row{threads == 1 ? fmt::format("{} {}", printable(group.name), group.tids.front())
                                 : fmt::format("{} ×{}", printable(group.name), threads)};
  if (threads == 1) row.tid = group.tids.front();
  const auto addLevels = [&](const std::vector<int64_t>& weights, double whole, std::vector<double>& levels) {
    for (const int64_t weight : weights)
      levels.push_back(std::clamp(static_cast<double>(weight) / whole, 0.0, 1.0));
    levels.resize(slices);
  };
  const double busiest =
      group.running.empty() ? 1 : static_cast<double>(std::max<int64_t>(std::ranges::max(group.running), 1));
  addLevels(group.running,
            event.unit == "nanoseconds" ? std::max(sliceLength, threads > 1 ? busiest : 0) : busiest,
            row.running);
  addLevels(group.waiting, sliceLength * static_cast<double>(threads), row.waiting);
  if (!event.isWait) row.detail = weightLabel(static_cast<double>(sumOfSlices(group.running)), event.unit);
  if (!group.waiting.empty())
    row.detail += fmt::format("{}waits {}", row.detail.empty() ? "" : " · ",
                              weightLabel(static_cast<double>(sumOfSlices(group.waiting)), "nanoseconds"));
  return row;
}

}  // namespace

TimeRange spanOf(const Profile& profile, const TimeRange& wanted, size_t slices) {
  const uint64_t end = std::max(std::min(wanted.to, profile.duration + 1), wanted.from + 1),
                 unit = slices * 1000;
  return {wanted.from, wanted.from + ((end - wanted.from - 1) / unit + 1) * unit};
}

Timeline timelineOf(const Snapshot& snapshot, const TimeRange& span, size_t slices, size_t mostRows) {
  const Profile& profile = snapshot.symbolized().profile;
  const EventId running = snapshot.event().isWait ? defaultEvent(profile) : snapshot.heat.event;
  const std::optional<EventId> waiting =
      snapshot.event().isWait ? snapshot.heat.event : waitingEventOf(profile);
  requireTimes(profile, running);
  std::map<ThreadId, ThreadGroup> byThread;
  const auto addActivity = [&](EventId event, std::vector<int64_t> ThreadGroup::* weights) {
    for (ThreadActivity& activity : activityOf(snapshot.symbolized(), event, snapshot.filter, span, slices))
      byThread[activity.thread].*weights = std::move(activity.weights);
  };
  if (!profile.events[running].isWait) addActivity(running, &ThreadGroup::running);
  if (waiting && !profile.events[*waiting].lacksTimes) addActivity(*waiting, &ThreadGroup::waiting);

  ThreadGroup all{"all"};
  std::vector<ThreadGroup> threads;
  for (auto& [id, thread] : byThread) {
    thread.name = profile.threads[id].command;
    thread.tids = {profile.threads[id].tid};
    all.add(threads.emplace_back(std::move(thread)));
  }
  sortByActivity(threads);
  threads = inFewRows(std::move(threads), mostRows);
  if (threads.size() > 1) threads.insert(threads.begin(), all);
  Timeline timeline{span};
  for (const ThreadGroup& group : threads)
    timeline.rows.push_back(
        timelineRowOf(group, profile.events[running],
                      static_cast<double>(span.to - span.from) / static_cast<double>(slices), slices));
  return timeline;
}

std::string sparklineOf(const Timeline::Row& row) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (size_t slice = 0; slice < row.running.size(); ++slice)
    line += row.running[slice] > 0
                ? bars[static_cast<size_t>(std::ceil(row.running[slice] * bars.size())) - 1]
            : row.waiting[slice] > 0 ? "·"
                                     : " ";
  return line;
}

}  // namespace heatline
