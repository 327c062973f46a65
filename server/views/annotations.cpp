#include "server/views/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "resolver/names/demangle.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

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

std::optional<LineAnnotation> annotateLine(const ViewContext& view, const LineStats& row, uint32_t line) {
  const Snapshot& snapshot = view.snapshot;
  const ViewOptions& options = view.options;
  const Count& count = row.sums[options.metric];
  std::optional<Change> change;
  const Comparison* comparison = view.comparison;
  if (comparison != nullptr)
    change = comparison->changeOf(row, comparison->comparable(options.metric), options);
  const bool changed = change && change->isReal;
  if (!(count && view.isLoudEnough(static_cast<double>(count.weight))) &&
      !(changed && view.isLoudEnough(change->difference)))
    return std::nullopt;

  const double share = options.relativeToFunction
                           ? std::min(1.0, shareOf(count, functionTotalAt(snapshot, row)))
                           : view.share(count);
  std::string label =
      fmt::format("{} {}{} · {}", percentLabel(share), options.relativeToFunction ? "of function, " : "",
                  labelOf(options.metric), numberLabel(count.samples));
  if (changed) label += " · " + view.changeLabel(*change);
  // Cost that a line only passes on to the user's other functions does not raise its heat level.
  const Count spent{0, std::max(row.sums.withInlined.weight, row.sums.own.weight)};
  return LineAnnotation{line,
                        &row,
                        std::move(label),
                        heatLevel(shareOf(spent, {0, snapshot.hottest})),
                        change ? comparison->baselineOf(row) : nullptr,
                        change};
}

FunctionAnnotation annotateFunction(const ViewContext& view, FunctionId id, uint32_t line) {
  const Frames& frames = view.snapshot.frames();
  const Sums& sums = view.snapshot.heat.definitions[frames.functions[id].definition];
  FunctionAnnotation annotation{
      line, frames.keyOfInstances(id),
      printable(replaceTemplateArguments(readableName(frames.functions[id].symbol), "<…>")), sums,
      fmt::format("function: {} total · {} self", percentLabel(view.share(sums.total)),
                  percentLabel(view.share(sums.self)))};
  if (const StaleFunction* stale = view.staleFunction(id)) {
    annotation.staleReason = staleReasonOf(*stale);
    annotation.label += fmt::format(" · {}changed since the build", stale->hasChanged ? "" : "may have ");
  }
  return annotation;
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
  const FileStats* file = view.file(path);
  if (file == nullptr || !view.options.enabled || (file->lines.empty() && file->functions.empty())) return {};

  const Placement& placement = view.placementOf(*file->source);
  Annotations annotations{file->isStale() ? printable(placement.compiled->staleReason) : ""};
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
        view.isLoudEnough(static_cast<double>(view.snapshot.heat.definitions[definition].total.weight)))
      annotations.functions.push_back(annotateFunction(view, id, *line));
  }
  std::ranges::stable_sort(annotations.functions, {}, &FunctionAnnotation::line);
  const auto twins = std::ranges::unique(annotations.functions, {}, &FunctionAnnotation::line);
  annotations.functions.erase(twins.begin(), twins.end());
  annotations.loops = annotateLoops(view, *file->source);
  return annotations;
}

}  // namespace heatline
