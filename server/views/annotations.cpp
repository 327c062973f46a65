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

bool isLoudEnough(const Scene& scene, double weight) {
  return std::abs(weight) * 100 >=
         scene.look.minPercent * std::abs(static_cast<double>(scene.snapshot.heat.all.weight));
}

/// The total of the definition that the line is written in.
Count functionTotalAt(const Snapshot& snapshot, const LineRow& row) {
  if (row.function == noId<FunctionId>) return {};
  const LineId definition = snapshot.frames().functions[row.function].definition;
  return (definition != noId<LineId> ? snapshot.heat.definitions[definition]
                                     : snapshot.heat.functions[row.function])
      .total;
}

std::optional<LineAnnotation> annotateLine(const Scene& scene, const LineRow& row, uint32_t line) {
  const Snapshot& snapshot = scene.snapshot;
  const Look& look = scene.look;
  const Count& count = row.sums.*sumOf(look.metric);
  std::optional<Change> change;
  const Comparison* comparison = scene.comparison;
  if (comparison != nullptr)
    change = comparison->changeOf(row, comparison->comparable(sumOf(look.metric)), look);
  const bool changed = change && change->isReal;
  if (!(count && isLoudEnough(scene, static_cast<double>(count.weight))) &&
      !(changed && isLoudEnough(scene, change->difference)))
    return std::nullopt;

  const double share = look.relativeToFunction ? std::min(1.0, shareOf(count, functionTotalAt(snapshot, row)))
                                               : scene.share(count);
  std::string label = fmt::format("{}{} · {}", percentLabel(share),
                                  look.relativeToFunction ? " of function" : "", numberLabel(count.samples));
  if (changed) label += " · " + scene.changeLabel(*change);
  // What a line only passes on to the user's other functions leaves it cold.
  const Count spent{0, std::max(row.sums.withInlined.weight, row.sums.own.weight)};
  return LineAnnotation{line,
                        &row,
                        std::move(label),
                        heatLevel(shareOf(spent, {0, snapshot.hottest})),
                        change ? comparison->baselineOf(row) : nullptr,
                        change};
}

FunctionAnnotation annotateFunction(const Scene& scene, FunctionId id, uint32_t line) {
  const Frames& frames = scene.snapshot.frames();
  const Sums& sums = scene.snapshot.heat.definitions[frames.functions[id].definition];
  FunctionAnnotation annotation{
      line, frames.keyOf(id),
      printable(replaceTemplateArguments(readableName(frames.functions[id].symbol), "<…>")), sums,
      fmt::format("function {} · self {}", percentLabel(scene.share(sums.total)),
                  percentLabel(scene.share(sums.self)))};
  if (const StaleFunction* stale = scene.staleFunction(id)) {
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

Annotations annotate(const Scene& scene, const std::string& path) {
  const FileRows* file = scene.file(path);
  if (file == nullptr || !scene.look.enabled || (file->lines.empty() && file->functions.empty())) return {};

  const Placement& placement = scene.placementOf(*file->source);
  Annotations annotations{file->isStale() ? printable(placement.compiled->staleReason) : ""};
  annotations.isComparison = scene.comparison != nullptr;
  for (const LineRow& row : file->lines)
    if (const auto line = placement.lineOf(row.line.number, row.line.placed);
        line && file->rowAt(row.line.position()) == &row)
      if (auto annotation = annotateLine(scene, row, *line))
        annotations.lines.push_back(std::move(*annotation));
  std::ranges::sort(annotations.lines, {}, &LineAnnotation::line);

  // The first instance of a definition is the most expensive. The file of a baseline has no functions.
  std::set<LineId> definitions;
  for (const FunctionId id : file->functions) {
    const LineId definition = scene.snapshot.frames().functions[id].definition;
    const auto line = placement.lines.after(scene.headOf(id));
    if (line && definitions.insert(definition).second &&
        isLoudEnough(scene, static_cast<double>(scene.snapshot.heat.definitions[definition].total.weight)))
      annotations.functions.push_back(annotateFunction(scene, id, *line));
  }
  std::ranges::stable_sort(annotations.functions, {}, &FunctionAnnotation::line);
  const auto twins = std::ranges::unique(annotations.functions, {}, &FunctionAnnotation::line);
  annotations.functions.erase(twins.begin(), twins.end());
  return annotations;
}

}  // namespace heatline
