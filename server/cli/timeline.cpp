#include "server/views/timeline.h"

#include <nlohmann/json.hpp>

#include "resolver/profile/waiting.h"
#include "server/cli/context.h"
#include "server/text/plain_text.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

void printTimelineJson(const ViewContext& view, const TimeRange& span, size_t slices) {
  const Snapshot& snapshot = view.snapshot;
  const Profile& profile = snapshot.symbolized().profile;
  requireTimes(profile, snapshot.heat.event);
  // The last slice may reach past the end of the time range.
  const uint64_t end = snapshot.filter.time.value_or(span).to;
  const auto activity = [&](EventId event) {
    return activityOf(snapshot.symbolized(), event, snapshot.filter, {span.from, std::min(span.to, end)},
                      slices);
  };
  std::vector<ThreadActivity> threads = activity(snapshot.heat.event);
  std::ranges::stable_sort(threads, std::greater(), &ThreadActivity::sum);
  std::map<ThreadId, std::vector<int64_t>> waits;
  if (const auto waiting = waitingEventOf(profile); waiting && !profile.events[*waiting].lacksTimes)
    for (ThreadActivity& thread : activity(*waiting)) {
      if (std::ranges::count(threads, thread.thread, &ThreadActivity::thread) == 0)
        threads.push_back({thread.thread, std::vector<int64_t>(slices)});
      waits[thread.thread] = std::move(thread.weights);
    }

  protocol::Json rows = protocol::Json::array();
  for (const auto& [id, weights, sum] : threads) {
    const Thread& thread = profile.threads[id];
    protocol::Json& row = rows.emplace_back(protocol::Json{
        {"pid", thread.pid}, {"tid", thread.tid}, {"command", thread.command}, {"weights", weights}});
    if (waits.contains(id)) row["waiting"] = waits[id];
  }
  printJson({{"event", snapshot.event().name},
             {"from", span.from},
             {"to", std::min(span.to, end)},
             {"threads", rows},
             {"problems", wire::of(view.problems())}});
}

std::string timeAxis(const TimeRange& span, size_t slices) {
  constexpr size_t step = 15;
  std::string axis;
  const double width = static_cast<double>(span.to - span.from) / static_cast<double>(slices);
  for (size_t slice = 0; slice < slices; slice += step)
    axis += fmt::format(
        "▏{:<14}",
        fmt::format("{:.4g} s", (static_cast<double>(span.from) + width * static_cast<double>(slice)) / 1e9));
  return cutEnd(axis.substr(0, axis.find_last_not_of(' ') + 1), slices);
}

}  // namespace

int timeline(Context& context) {
  const ViewContext view = context.load({.times = true});
  const size_t slices = context.options.slices;
  const TimeRange span =
      spanOf(view.snapshot.symbolized().profile, view.snapshot.filter.time.value_or(TimeRange()), slices);
  if (context.options.json) {
    printTimelineJson(view, span, slices);
    return 0;
  }
  std::vector<std::vector<Cell>> rows;
  for (const Timeline::Row& row : timelineOf(view.snapshot, span, slices, context.options.limit).rows)
    rows.push_back({{row.label}, {sparklineOf(row), Style::Heat3}, {row.detail, Style::Dim}});
  rows.push_back({{}, {timeAxis(span, slices), Style::Dim}, {}});
  context.printHeader(view);
  context.terminal.heading("Timeline", "bars run and dots wait; choose with --from, --to and --tid");
  context.terminal.table({{"", Column::Fit::Left}, {"", Column::Fit::Left}, {"", Column::Fit::Whole}}, rows);
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
