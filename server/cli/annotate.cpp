#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "resolver/core/error.h"
#include "server/cli/context.h"
#include "server/text/labels.h"
#include "server/views/annotations.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

void printAnnotationsJson(const std::string& path, const Annotations& annotations, const Snapshot& snapshot) {
  printJsonObject([&](protocol::JsonText& out) {
    out["file"].string(path);
    wire::writeAnnotations(out, annotations, 1);
    out["problems"].json(wire::of(snapshot.problems));
  });
}

std::vector<Cell> countCells(const Scene& scene, const LineAnnotation* line) {
  if (line == nullptr) return std::vector<Cell>(6);
  const Sums& sums = line->row->sums;
  const auto share = [&](const Count& count) { return count ? percentLabel(scene.share(count)) : ""; };
  const Style heat = heatStyle(line->heat);
  Cell change;
  if (line->change && line->change->isReal)
    change = {scene.snapshot.changeLabel(*line->change, scene.look),
              line->change->difference < 0 ? Style::Good : Style::Bad};
  return {change,
          {share(sums.total), heat},
          {share(sums.withInlined), Style::Dim},
          {share(sums.self), Style::Dim},
          {numberLabel(sums.total.samples), Style::Dim},
          {bar(scene.share(sums.total), 8), line->heat > 0 ? heat : Style::Dim}};
}

void printListing(const Context& context, const Scene& scene, const SourceText& text,
                  const Annotations& annotations) {
  std::map<uint32_t, const LineAnnotation*> lines;
  std::map<uint32_t, std::string> functions;
  for (const LineAnnotation& line : annotations.lines) lines[line.line] = &line;
  for (const FunctionAnnotation& function : annotations.functions)
    functions[function.line] = "   ◂ " + function.label;

  const uint32_t reach = context.options.context.value_or(text.lineCount());
  std::vector<std::vector<Cell>> rows;
  bool isSkipping = false;
  for (uint32_t number = 1; number <= text.lineCount(); ++number) {
    const auto near = lines.lower_bound(number - std::min(number, reach));
    const bool isShown = !context.options.context || functions.contains(number) ||
                         (near != lines.end() && near->first <= uint64_t{number} + reach);
    if (!isShown && std::exchange(isSkipping, true)) continue;
    const auto here = lines.find(number);
    std::vector<Cell>& row =
        rows.emplace_back(countCells(scene, here != lines.end() ? here->second : nullptr));
    row.push_back({isShown ? std::to_string(number) : "⋮", Style::Dim});
    if (!isShown) continue;
    isSkipping = false;
    const bool isHot = here != lines.end() && here->second->heat >= 3;
    row.push_back({listedLine(text.line(number)) + (functions.contains(number) ? functions[number] : ""),
                   isHot ? Style::Bold : Style::Plain});
  }
  context.terminal.table({{scene.snapshot.baseline ? "change" : ""},
                          {"total"},
                          {"inlined"},
                          {"self"},
                          {"samples"},
                          {"", Column::Fit::Left},
                          {},
                          {"", Column::Fit::Whole}},
                         rows);
}

}  // namespace

int annotate(Context& context) {
  const Scene scene = context.load();
  const std::string path = context.sourcePath(context.options.target);
  if (const FileRows* file = scene.snapshot.file(path); file != nullptr && !file->source->found)
    throw Error("{} is not on this machine; name its folder with --source-map FROM=TO", path);
  const TextPointer text = context.history.observe(path);
  if (!text) throw Error("{} cannot be read, or is over 64 MiB", path);
  const Annotations annotations = heatline::annotate(scene, path);
  if (context.options.json) {
    printAnnotationsJson(path, annotations, scene.snapshot);
    return 0;
  }
  if (!annotations.staleReason.empty() && !context.look.showStale)
    throw Error("{} Its counts could land on the wrong lines; build and record again, or use --show-stale.",
                annotations.staleReason);

  context.printHeader(scene);
  context.terminal.heading(pathLabel(path, context.roots()),
                           annotations.lines.empty() ? "has no samples" : annotations.staleReason);
  if (!annotations.lines.empty()) printListing(context, scene, *text, annotations);
  context.printClosing(scene.snapshot);
  return 0;
}

}  // namespace heatline::cli
