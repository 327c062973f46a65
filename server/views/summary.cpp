#include "server/views/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

std::string filterLabel(const Snapshot& snapshot) {
  const SampleFilter& filter = snapshot.filter;
  const std::optional<TimeRange>& time = filter.time;
  std::vector<std::string> parts;
  if (!filter.command.empty()) parts.push_back("command " + printable(filter.command));
  if (filter.pid) parts.push_back(fmt::format("process {}", *filter.pid));
  if (filter.tid) parts.push_back(fmt::format("thread {}", *filter.tid));
  if (time)
    parts.push_back(fmt::format(
        "from {:g} s{}", static_cast<double>(time->from) / 1e9,
        time->to != UINT64_MAX ? fmt::format(" to {:g} s", static_cast<double>(time->to) / 1e9) : ""));
  if (!filter.function.empty()) {
    const auto named = filter.function.starts_with('#') ? functionsNamed(snapshot.frames(), filter.function)
                                                        : std::vector<FunctionId>();
    const std::string& symbol =
        named.empty() ? filter.function : snapshot.frames().functions[named.front()].symbol;
    parts.push_back("through " + functionLabel(symbol, 40) +
                    (named.size() > 1 ? fmt::format(" and {} more", named.size() - 1) : ""));
  }
  if (!filter.withoutThreads.empty())
    parts.push_back(fmt::format("without thread {}", fmt::join(filter.withoutThreads, " and ")));
  for (const LineId line : filter.withoutLines)
    parts.push_back(
        fmt::format("without {}:{}",
                    printable(std::filesystem::path(snapshot.frames().fileOf(line).path).filename().native()),
                    snapshot.frames().lines[line].position()));
  for (const std::string& name : filter.without)
    if (const auto named =
            name.starts_with('@') ? std::vector<FunctionId>() : functionsNamed(snapshot.frames(), name);
        !named.empty())
      parts.push_back("without " + functionLabel(snapshot.frames().functions[named.front()].symbol, 40));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string overallChangeLabel(const Comparison& comparison) {
  const Snapshot &old = comparison.before(), &snapshot = comparison.after();
  const Count &before = old.heat.all, &after = snapshot.heat.all;
  const Change change = comparison.overall();
  const std::vector<std::filesystem::path>& paths = old.symbolized().paths;
  const bool isEarlierSelf =
      paths == snapshot.symbolized().paths && old.run->identities != snapshot.run->identities;
  const std::string against = isEarlierSelf      ? "the previous run"
                              : paths.size() > 1 ? fmt::format("the mean of {} runs", paths.size())
                                                 : printable(paths.front().filename().native());
  if (change.difference == 0) return "no change against " + against;
  return fmt::format("{} ({}{}{}) against {}", differenceLabel(change.difference, snapshot.event().unit),
                     change.difference < 0 ? "−" : "+", percentLabel(std::abs(shareOf(after, before) - 1)),
                     change.isReal ? "" : ", within noise", against);
}

std::string joinedSummary(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(parts, " · "));
}

std::vector<std::string> summaryOf(const Snapshot& snapshot, const Comparison* comparison) {
  const Heat& heat = snapshot.heat;
  const int64_t recorded = snapshot.eventTotals[heat.event].samples;
  std::string samples = snapshot.event().isWait ? numberLabel(recorded) + (recorded == 1 ? " wait" : " waits")
                                                : samplesLabel(recorded);
  if (snapshot.filter != SampleFilter()) samples = numberLabel(heat.all.samples) + " of " + samples;
  if (snapshot.event().unit == "bytes")
    samples = weightLabel(static_cast<double>(heat.all.weight), "bytes") + " in " + samples;
  if (const size_t files = snapshot.symbolized().paths.size(); files > 1)
    samples +=
        heat.runs > 1 ? fmt::format(", the mean of {} runs", files) : fmt::format(" in {} profiles", files);
  const std::string filter = filterLabel(snapshot);
  std::string events = snapshot.event().plainName();
  for (const EventId event : snapshot.moreEvents)
    events += ", " + snapshot.symbolized().profile.events[event].plainName();
  std::vector<std::string> parts{cutEnd(printable(events), snapshot.moreEvents.empty() ? 40 : 60),
                                 filter.empty() ? samples : fmt::format("{} ({})", samples, filter)};
  // A wait's innermost frame is always the kernel's scheduler.
  if (heat.all)
    parts.push_back(snapshot.event().isWait ? percentLabel(shareOf(heat.own, heat.all)) + " on your lines"
                                            : percentLabel(shareOf(heat.onLines, heat.all)) + " on lines");
  if (comparison != nullptr) parts.push_back(overallChangeLabel(*comparison));
  return parts;
}

std::string headlineOf(const Problem& problem) {
  switch (problem.reason) {
  case Reason::NoDebugInfo: return "no debug information";
  case Reason::BuildIdMismatch:
  case Reason::BinaryChanged: return "rebuilt since the recording";
  case Reason::BinaryMissing: return "the program is missing";
  case Reason::BadBinary: return "the program is damaged";
  case Reason::EmptyFilter: return "no sample passes the filter";
  default: return "";
  }
}

std::string coverageOf(const Snapshot& snapshot) {
  const Heat& heat = snapshot.heat;
  if (!heat.all)
    return filterLabel(snapshot).empty() ? "There are no samples." : "No sample passes the filter.";
  if (snapshot.event().isWait)
    return percentLabel(shareOf(heat.own, heat.all)) + " of the waiting time is on your lines.";
  std::map<Reason, Count> byReason;
  for (const ObjectHeat& object : heat.objects)
    for (const auto& [reason, count] : object.unresolved) byReason[reason] += count;
  if (byReason.empty()) return "All samples reached source lines.";
  std::vector<std::pair<Reason, Count>> ranked(byReason.begin(), byReason.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.weight; });
  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  Count other;
  for (const auto& [reason, count] : ranked)
    if (parts.empty() || shareOf(count, heat.all) >= 0.01)
      parts.push_back(fmt::format("{} {}", percentLabel(shareOf(count, heat.all)), codeOf(reason)));
    else
      other += count;
  if (other) parts.push_back(percentLabel(shareOf(other, heat.all)) + " other");
  return fmt::format("{} of the samples reached source lines. The rest: {}.",
                     percentLabel(shareOf(heat.onLines, heat.all)), fmt::join(parts, ", "));
}

std::string searchLogOf(const SymbolizedProfile& symbolized, bool withArithmetic) {
  std::string text;
  for (const ObjectId id : symbolized.objects.ids()) {
    const Object& object = symbolized.profile.objects[id];
    if (symbolized.objects[id].log.empty()) continue;
    text += fmt::format("{} ({})\n", printable(object.path),
                        object.buildId.empty() ? "no build id recorded" : "build id " + object.buildId.hex());
    for (const std::string& line : symbolized.objects[id].log) text += fmt::format("  {}\n", printable(line));
    if (withArithmetic)
      for (const std::string& step : symbolized.objects[id].arithmetic)
        text += fmt::format("    {}\n", printable(step));
  }
  return text;
}

std::vector<FilterChoice> filterChoices(const Snapshot& snapshot) {
  const Profile& profile = snapshot.symbolized().profile;
  Table<ThreadId, Count> counts(profile.threads.size());
  for (const Tally& tally : profile.tallies)
    if (profile.includes(snapshot.heat.event, tally.event)) counts[tally.thread] += tally.count;

  std::vector<FilterChoice> choices;
  const auto addKind = [&](const char* kind, auto filterOf) {
    struct Group {
      Count count;
      /// The group is labelled with the command of its busiest member.
      ThreadId first;
    };
    std::map<std::tuple<std::optional<int32_t>, std::optional<int32_t>, std::string>, Group> groups;
    for (const ThreadId id : counts.ids()) {
      const SampleFilter filter = filterOf(profile.threads[id]);
      if (!counts[id] ||
          (filter.pid.value_or(0) == 0 && filter.tid.value_or(0) == 0 && filter.command.empty()))
        continue;
      Group& group =
          groups.try_emplace({filter.pid, filter.tid, filter.command}, Group{{}, id}).first->second;
      group.count += counts[id];
      if (counts[id].weight > counts[group.first].weight) group.first = id;
    }
    std::vector<Group> ranked;
    ranked.reserve(groups.size());
    for (const auto& [key, group] : groups) ranked.push_back(group);
    std::ranges::stable_sort(ranked, std::greater(), [](const Group& group) { return group.count.weight; });
    for (const auto& [sum, first] : std::span(ranked).first(std::min<size_t>(ranked.size(), 100))) {
      const Count count = meanOf(sum, snapshot.heat.runs);
      const SampleFilter filter = filterOf(profile.threads[first]);
      const auto number = filter.pid ? filter.pid : filter.tid;
      const double share = shareOf(count, snapshot.eventTotals[snapshot.heat.event]);
      choices.push_back(
          {fmt::format("{} {}{}", kind, number ? fmt::format("{} ", *number) : "",
                       printable(profile.threads[first].command)),
           fmt::format("{} · {}", percentLabel(share),
                       snapshot.event().isWait ? weightLabel(static_cast<double>(count.weight), "nanoseconds")
                                               : samplesLabel(count.samples)),
           filter, share});
    }
  };
  addKind("command", [](const Thread& thread) { return SampleFilter{.command = thread.command}; });
  addKind("process", [](const Thread& thread) { return SampleFilter{.pid = thread.pid}; });
  addKind("thread", [](const Thread& thread) { return SampleFilter{.tid = thread.tid}; });
  return choices;
}

}  // namespace heatline
