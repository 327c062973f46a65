#include "server/views/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "resolver/names/demangle.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"
#include "server/views/event_labels.h"
#include "server/views/runs.h"

namespace heatline {
namespace {

/// The total of the definition that the line is written in.
Count functionTotalAt(const Snapshot& snapshot, const LineStats& row) {
  if (row.function == noId<FunctionId>) return {};
  const LineId definition = snapshot.frames().functions[row.function].definition;
  return (definition != noId<LineId> ? snapshot.heat.definitions[definition]
                                     : snapshot.heat.functions[row.function])
      .total;
}

/// Cost that a line only passes on to the user's other functions does not raise its heat level.
int heatLevelOf(const Sums& sums, int64_t hottest) {
  return heatLevel(shareOf({0, std::max(sums.withInlined.weight, sums.own.weight)}, {0, hottest}));
}

/// Returns the label for one event, or nothing if the count is too small to be shown.
std::string countLabel(const ViewContext& view, const LineStats& row, bool isForced) {
  const ViewOptions& options = view.options;
  const Count& count = row.sums[options.metric];
  if (!isForced && !(count && view.isLoudEnough(static_cast<double>(count.weight)))) return "";
  const double share = options.relativeToFunction
                           ? std::min(1.0, shareOf(count, functionTotalAt(view.snapshot, row)))
                           : view.share(count);
  // How often a line waited says little.
  return fmt::format(
      "{} {}{} · {}", percentLabel(share), options.relativeToFunction ? "of function, " : "",
      labelOf(options.metric),
      view.snapshot.event().isShownByWeight() ? view.weightLabel(count) : numberLabel(count.samples));
}

std::optional<LineAnnotation> annotateLine(const ViewContext& view, const LineStats& row, uint32_t line) {
  const Snapshot& snapshot = view.snapshot;
  const ViewOptions& options = view.options;
  std::optional<Change> change;
  const Comparison* comparison = view.comparison;
  if (comparison != nullptr)
    change = comparison->changeOf(row, comparison->comparable(options.metric), options);
  const bool changed = change && change->isReal,
             isLoudChange = changed && view.isLoudEnough(change->difference);
  const bool isOfOneEvent = snapshot.moreEvents.empty() || row.id == noId<LineId>;
  std::string label =
      isOfOneEvent ? ""
                   : eventsLabel(view, [&](const Heat& heat) { return heat.lines[row.id][options.metric]; });
  if (label.empty()) label = countLabel(view, row, isLoudChange);
  if (label.empty()) return std::nullopt;
  if (changed) label += " · " + view.changeLabel(*change);
  int level = heatLevelOf(row.sums, snapshot.hottest);
  for (const EventId event : isOfOneEvent ? std::vector<EventId>() : snapshot.moreEvents) {
    const auto& [heat, hottest] = snapshot.otherHeats.at(event);
    level = std::max(level, heatLevelOf(heat.lines[row.id], hottest));
  }
  return LineAnnotation{line,  &row, std::move(label), level, change ? comparison->baselineOf(row) : nullptr,
                        change};
}

std::string functionEventsLabel(const ViewContext& view, LineId definition) {
  return eventsLabel(view, [&](const Heat& heat) { return heat.definitions[definition].total; });
}

FunctionAnnotation annotateFunction(const ViewContext& view, FunctionId id, uint32_t line) {
  const Frames& frames = view.snapshot.frames();
  const Sums& sums = view.snapshot.heat.definitions[frames.functions[id].definition];
  FunctionAnnotation annotation{
      line, frames.keyOfInstances(id),
      printable(replaceTemplateArguments(readableName(frames.functions[id].symbol), "<…>")), sums,
      fmt::format("function: {} total · {} self", percentLabel(view.share(sums.total)),
                  percentLabel(view.share(sums.self)))};
  if (!view.snapshot.moreEvents.empty())
    annotation.label = "function: " + functionEventsLabel(view, frames.functions[id].definition);
  if (const StaleFunction* stale = view.staleFunction(id)) {
    annotation.staleReason = staleReasonOf(*stale);
    annotation.label += fmt::format(" · {}changed since the build", stale->hasChanged ? "" : "may have ");
  }
  return annotation;
}

Annotations annotateCounts(const ViewContext& view, const std::string& path) {
  const FileStats* file = view.file(path);
  if (file == nullptr || (file->lines.empty() && file->functions.empty())) return {};

  const Placement& placement = view.placementOf(*file->source);
  Annotations annotations{file->isStale() ? printable(placement.compiled->staleReason) : ""};
  annotations.snapshot = &view.snapshot;
  annotations.isComparison = view.comparison != nullptr;
  for (const LineStats& row : file->lines)
    if (const auto line = placement.lineOf(row.line.number, row.line.placed);
        line && file->rowAt(row.line.position()) == &row)
      if (auto annotation = annotateLine(view, row, *line))
        annotations.lines.push_back(std::move(*annotation));
  std::ranges::sort(annotations.lines, {}, &LineAnnotation::line);

  // The first instance of a definition is the most expensive. The file of a baseline has no functions.
  std::set<LineId> definitions;
  for (const FunctionId id : file->functions) {
    const LineId definition = view.snapshot.frames().functions[id].definition;
    const auto line = placement.lines.headAfter(view.headOf(id));
    if (line && definitions.insert(definition).second &&
        (view.snapshot.moreEvents.empty()
             ? view.isLoudEnough(static_cast<double>(view.snapshot.heat.definitions[definition].total.weight))
             : !functionEventsLabel(view, definition).empty()))
      annotations.functions.push_back(annotateFunction(view, id, *line));
  }
  std::ranges::stable_sort(annotations.functions, {}, &FunctionAnnotation::line);
  const auto twins = std::ranges::unique(annotations.functions, {}, &FunctionAnnotation::line);
  annotations.functions.erase(twins.begin(), twins.end());
  if (!view.snapshot.symbolized().profile.hasProbes()) annotations.loops = annotateLoops(view, *file->source);
  return annotations;
}

void addRuns(const ViewContext& view, const std::string& path, Annotations& annotations) {
  static const LineStats unsampled{{{}, 1, 1}};
  const std::map<uint32_t, const LineRuns*> runs = runsIn(view, path);
  if (runs.empty()) return;
  annotations.snapshot = &view.snapshot;
  annotations.areRunsIncomplete = view.runs->counts.isIncomplete;
  // Shares of a probe's hits would only distract from the runs.
  const bool isOfHits = ProbeName::parse(view.snapshot.event().name).has_value();
  if (isOfHits) annotations.functions.clear();
  std::map<uint32_t, LineAnnotation> lines;
  for (LineAnnotation& line : annotations.lines) lines.emplace(line.line, std::move(line));
  for (const auto& [number, counted] : runs) {
    LineAnnotation& line = lines.try_emplace(number, LineAnnotation{number, &unsampled}).first->second;
    line.label =
        (line.label.empty() || isOfHits ? "" : line.label + " · ") + runsLabel(view, *counted, line.row);
    line.runs = counted;
  }
  annotations.lines.clear();
  for (auto& [number, line] : lines) annotations.lines.push_back(std::move(line));
}

}  // namespace

std::string staleReasonOf(const StaleFunction& function) {
  return fmt::format(
      "It {} changed since the build and the compiled text is not known, so its counts could land on the "
      "wrong lines.",
      function.hasChanged ? "has" : "may have");
}

int heatLevel(double part) {
  return static_cast<int>(std::ranges::count_if(std::array{0.01, 0.05, 0.15, 0.35, 0.7},
                                                [&](double floor) { return part >= floor; }));
}

Annotations annotate(const ViewContext& view, const std::string& path) {
  if (!view.options.enabled) return {};
  Annotations annotations = annotateCounts(view, path);
  addRuns(view, path, annotations);
  return annotations;
}

}  // namespace heatline
