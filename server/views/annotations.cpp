#include "server/views/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "resolver/core/demangle.h"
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
  if (snapshot.baseline) change = snapshot.changeOf(row, sumOf(look.metric), look);
  const bool changed = change && change->isReal;
  if (!(count && isLoudEnough(scene, static_cast<double>(count.weight))) &&
      !(changed && isLoudEnough(scene, change->difference)))
    return std::nullopt;

  const double share = look.relativeToFunction ? std::min(1.0, shareOf(count, functionTotalAt(snapshot, row)))
                                               : scene.share(count);
  std::string label = fmt::format("{}{} · {}", percentLabel(share),
                                  look.relativeToFunction ? " of function" : "", numberLabel(count.samples));
  if (changed) label += " · " + snapshot.changeLabel(*change, look);
  // What a line only passes on to the user's other functions leaves it cold.
  const Count spent{0, std::max(row.sums.withInlined.weight, row.sums.own.weight)};
  return LineAnnotation{line, &row, std::move(label), heatLevel(shareOf(spent, {0, snapshot.hottest})),
                        change};
}

}  // namespace

int heatLevel(double part) {
  return static_cast<int>(std::ranges::count_if(std::array{0.01, 0.05, 0.15, 0.35, 0.7},
                                                [&](double floor) { return part >= floor; }));
}

Annotations annotate(const Scene& scene, const std::string& path) {
  const Snapshot& snapshot = scene.snapshot;
  const FileRows* file = snapshot.file(path);
  if (file == nullptr || !scene.look.enabled || (file->lines.empty() && file->functions.empty())) return {};
  const Placement& placement = scene.placementOf(*file->source);
  Annotations annotations{printable(placement.staleReason)};

  for (const LineRow& row : file->lines)
    if (const auto line = placement.lines.after(row.number))
      if (auto annotation = annotateLine(scene, row, *line))
        annotations.lines.push_back(std::move(*annotation));

  const Frames& frames = snapshot.frames();
  for (const FunctionId id : file->functions) {
    const Function& function = frames.functions[id];
    const Sums& sums = snapshot.heat.definitions[function.definition];
    const auto line = placement.lines.after(frames.lines[function.definition].number);
    const bool isAnotherInstance =
        !annotations.functions.empty() && annotations.functions.back().line == line;
    if (!line || isAnotherInstance || !isLoudEnough(scene, static_cast<double>(sums.total.weight))) continue;
    annotations.functions.push_back(
        {*line, frames.keyOf(id), printable(replaceTemplateArguments(readableName(function.symbol), "<…>")),
         sums,
         fmt::format("function {} · self {}", percentLabel(scene.share(sums.total)),
                     percentLabel(scene.share(sums.self)))});
  }
  return annotations;
}

}  // namespace heatline
