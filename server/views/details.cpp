#include "server/views/details.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/annotations.h"
#include "server/views/call_target.h"
#include "server/views/event_labels.h"
#include "server/views/runs.h"
#include "server/views/waits.h"

namespace heatline {
namespace {

constexpr size_t entriesPerSection = 5;

std::string baselineNote(const ViewContext& view, const LineStats& row, Metric metric) {
  const auto change = view.comparison->changeOf(row, metric, view.options);
  if (!change) return "; unknown in the baseline";
  return fmt::format("; was {} ({})", view.weightLabel((*view.comparison->baselineOf(row))[metric]),
                     change->isReal ? view.changeLabel(*change) : "within noise");
}

/// `compared` is null without a baseline.
Details::Section sumsSection(const ViewContext& view, std::string title, const Sums& sums,
                             const LineStats* compared) {
  Details::Section section{std::move(title)};
  for (const Metric metric : {Metric::Total, Metric::Own, Metric::WithInlined, Metric::Self}) {
    const Count& count = sums[metric];
    // Outside the workspace, nothing is charged to a line as the user's own.
    if (metric == Metric::Own && !count) continue;
    std::string note =
        fmt::format("{}: {}, {}", labelOf(metric), view.weightLabel(count), samplesLabel(count.samples));
    if (compared != nullptr) note += baselineNote(view, *compared, metric);
    section.entries.push_back({percentLabel(view.share(count)), "", "", std::move(note)});
  }
  return section;
}

/// The most expensive of `counts`, each named by `describe`.
template <class Key, class Describe>
Details::Section countsSection(const ViewContext& view, std::string title, const std::map<Key, Count>& counts,
                               Describe describe) {
  std::vector<std::pair<Key, Count>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.weight; });
  Details::Section section{std::move(title)};
  for (const auto& [key, count] : std::span(ranked).first(std::min(ranked.size(), entriesPerSection))) {
    section.entries.push_back(describe(key));
    section.entries.back().figure = percentLabel(view.share(count));
  }
  return section;
}

Details::Section instancesSection(const ViewContext& view, const std::map<FunctionId, Count>& counts) {
  if (counts.size() < 2) return {};
  return countsSection(view, "Instances", counts, [&](FunctionId id) {
    return Details::Entry{"", functionLabel(view.snapshot.frames().functions[id].symbol, 120)};
  });
}

Details::Section loopSection(const ViewContext& view, std::string title, const HotLoop& loop) {
  Details::Section section{std::move(title)};
  const std::string vectors = vectorLabel(*loop.hottest);
  section.entries.push_back(
      {percentLabel(view.share(loop.total)), "", "",
       fmt::format("total: {}{}{}", view.weightLabel(loop.total), vectors.empty() ? "" : ", ", vectors)});
  return section;
}

/// Adds a line's remarks, or only those on vectorising. Repeated ones are left out.
void addRemarks(const ViewContext& view, const SourceFile& file, uint32_t number, bool onlyOnVectors,
                Details::Section& section) {
  if (view.remarks == nullptr) return;
  for (const auto& [kind, message] : view.remarks->on(file.path, number)) {
    const bool isOnVectors = message.find("vectoriz") != message.npos;
    if (section.entries.size() > entriesPerSection ||
        (!isOnVectors && (onlyOnVectors || kind == Remark::Kind::Passed)))
      continue;
    section.entries.push_back(
        {.figure = std::string(nameOf(kind)) + ":", .note = cutEnd(printable(message), 240)});
  }
}

/// Adds the remarks on a hot line, and the loop that starts on it or else the one that it lies in.
void addCompilerSections(const ViewContext& view, const SourceFile& file, const LineStats* row, uint32_t line,
                         Details& details) {
  const bool isHot = row != nullptr && row->id != noId<LineId> &&
                     view.isLoudEnough(static_cast<double>(row->sums.total.weight));
  Details::Section remarks{"The compiler's remarks"};
  const std::vector<LoopAnnotation> loops = annotateLoops(view, file);
  if (const auto head = std::ranges::find(loops, line, &LoopAnnotation::line); head != loops.end()) {
    details.sections.push_back(loopSection(view, "The loop", *head->loop));
    addRemarks(view, file, head->loop->head.number, false, remarks);
  } else if (isHot) {
    const StackWalk::Steps steps =
        StackWalk(view.snapshot.symbolized(), view.snapshot.heat).wherever({row->id});
    const auto hottest = std::ranges::max_element(
        steps, {}, [&](const StackWalk::Step& step) { return view.snapshot.heat.passing[step.node].weight; });
    if (const HotLoop* around =
            view.loops != nullptr && hottest != steps.end()
                ? view.loops->innermostAround(view.snapshot.symbolized().tree.nodes[hottest->node].location)
                : nullptr) {
      details.sections.push_back(
          loopSection(view, "In the loop at " + view.locationOf(*around->file, around->head).label, *around));
      addRemarks(view, *around->file, around->head.number, true, details.sections.back());
    }
    addRemarks(view, file, row->line.number, false, remarks);
  }
  details.sections.push_back(std::move(remarks));
}

void addLineSections(const ViewContext& view, LineId line, Details& details) {
  const SymbolizedProfile& symbolized = view.snapshot.symbolized();
  const Frames& frames = symbolized.frames;
  const StackWalk walk(symbolized, view.snapshot.heat);
  std::map<FunctionId, Count> instances;
  const StackWalk::Steps onLine = walk.wherever({line});
  for (const StackWalk::Steps& steps : walk.byFunction(onLine))
    instances[walk.frameAt(steps.front()).function] = walk.samplesThrough(steps);
  details.sections.push_back(instancesSection(view, instances));

  std::map<LocationId, Count> addresses;
  for (const StackWalk::Step& step : onLine)
    if (const LocationId id = symbolized.tree.nodes[step.node].location;
        view.snapshot.heat.locations[id] && frames.chains[id].address)
      addresses[id] = view.snapshot.heat.locations[id];
  details.sections.push_back(countsSection(view, "Hottest addresses", addresses, [&](LocationId id) {
    const std::filesystem::path object =
        symbolized.profile.objects[symbolized.profile.locations[id].object].path;
    const Frame& innermost = frames.at(id).front();
    return Details::Entry{
        "", fmt::format("{}+{:#x}", printable(object.filename().native()), *frames.chains[id].address),
        innermost.line != line ? view.locationOf(innermost.line).label : ""};
  }));
}

/// Adds the line's totals in the other shown events, its ratios, and who ended its waits.
void addEventSections(const ViewContext& view, LineId line, Details& details) {
  const Snapshot& snapshot = view.snapshot;
  const auto totalOf = [&](const Heat& heat) { return heat.lines[line].total; };
  Details::Section others{"In other events"}, wakers{"Woken by"};
  for (const EventId event : snapshot.moreEvents)
    if (const Heat& heat = snapshot.heatOf(event); totalOf(heat))
      others.entries.push_back(
          {eventCountLabel(snapshot.symbolized().profile.events[event], totalOf(heat), heat.all)});
  for (const EventRatio& ratio : snapshot.ratios)
    if (std::string label = ratioLabel(ratio, snapshot, totalOf); !label.empty())
      others.entries.push_back({std::move(label)});
  for (const Item& item : wakerItems(view, {"", line}, entriesPerSection))
    wakers.entries.push_back({item.figure, item.text, item.location.label});
  details.sections.insert(details.sections.end(), {others, wakers});
  if (const std::string kinds = waitKindsLabel(view, {"", line}); !kinds.empty())
    details.sections.insert(details.sections.end() - 1, {"Its waits", {{kinds}}});
}

void addCallSections(const ViewContext& view, const CallTarget& target, Details& details) {
  Details::Section inlined{"Inlined here"}, callees{"Calls"}, callers{"Called from"};
  const auto add = [](Details::Section& section, const Item& item, const char* mark) {
    if (section.entries.size() < entriesPerSection)
      section.entries.push_back(
          {item.figure, item.text, item.location.label, item.isMostlyRestored() ? "(restored)" : mark});
  };
  for (const Item& item : callItems(view, target, {Direction::Callees}, 4 * entriesPerSection))
    add(item.inlined ? inlined : callees, item, "");
  std::vector<Item> callingLines;
  for (const Item& caller : callItems(view, target, {Direction::Callers}, entriesPerSection)) {
    if (caller.lines.empty()) callingLines.push_back(caller);
    for (Item line : caller.lines) {
      line.text = caller.text;
      line.inlined = caller.inlined;
      line.restored = caller.isMostlyRestored() ? line.count : Count();
      callingLines.push_back(std::move(line));
    }
  }
  std::ranges::stable_sort(callingLines, std::greater(), &Item::share);
  for (const Item& item : callingLines) add(callers, item, item.inlined ? "(inlined)" : "");
  details.sections.insert(details.sections.end(), {inlined, callees, callers});
}

void addSampleSections(const ViewContext& view, const std::string& path, uint32_t line, Details& details) {
  const Snapshot& snapshot = view.snapshot;
  const Frames& frames = snapshot.frames();
  const FileStats* file = view.file(path);
  if (file == nullptr) return;
  const auto number = view.placementOf(*file->source).lines.before(line);
  if (!number) return;

  const LineStats* row = view.rowAt(*file, line);
  if (row != nullptr)
    details.sections.push_back(
        sumsSection(view, fmt::format("This line, in {}", printable(snapshot.event().plainName())), row->sums,
                    view.comparison != nullptr ? row : nullptr));
  if (row != nullptr && row->id != noId<LineId>) addEventSections(view, row->id, details);
  addCompilerSections(view, *file->source, row, line, details);
  std::map<FunctionId, Count> defined;
  for (const FunctionId id : file->functions)
    if (view.headOf(id) == *number) defined[id] = snapshot.heat.functions[id].total;
  // A lambda is defined on a line of the function around it, which is what the line is about.
  const bool isSampled = row != nullptr && row->id != noId<LineId>;
  if (!defined.empty() && (!isSampled || defined.contains(row->function))) {
    CallTarget target;
    for (const auto& [id, count] : defined) target.functions.push_back(id);
    const LineId definition = frames.functions[target.functions.front()].definition;
    details.sections.push_back(
        sumsSection(view, "The function", snapshot.heat.definitions[definition], nullptr));
    if (const StaleFunction* stale = view.staleFunction(target.functions.front()))
      details.sections.back().entries.push_back({.figure = staleReasonOf(*stale)});
    addCallSections(view, target, details);
    details.sections.push_back(instancesSection(view, defined));
  } else if (isSampled) {
    addCallSections(view, {"", row->id}, details);
    addLineSections(view, row->id, details);
  }
}

Details::Section runsSection(const ViewContext& view, const LineRuns& line) {
  Details::Section section{"Runs", {{runsLabel(view, {.runs = line.runs, .whyNot = line.whyNot}, nullptr)}}};
  for (const VariableValues& variable : line.values)
    section.entries.push_back({.code = printable(variable.fetch.name), .note = valuesDetail(variable)});
  return section;
}

}  // namespace

std::optional<Details> detailsAt(const ViewContext& view, const std::string& path, uint32_t line) {
  if (!view.options.enabled) return std::nullopt;
  Details details;
  if (const auto runs = runsIn(view, path); runs.contains(line))
    details.sections.push_back(runsSection(view, *runs.at(line)));
  if (details.sections.empty() || !ProbeName::parse(view.snapshot.event().name))
    addSampleSections(view, path, line, details);
  std::erase_if(details.sections, [](const Details::Section& section) { return section.entries.empty(); });
  return details.sections.empty() ? std::nullopt : std::optional(details);
}

}  // namespace heatline
