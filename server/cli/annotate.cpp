#include <nlohmann/json.hpp>

#include "resolver/support/error.h"
#include "server/cli/context.h"
#include "server/sources/file_kinds.h"
#include "server/text/labels.h"
#include "server/views/annotations.h"
#include "server/views/call_target.h"
#include "server/views/runs.h"
#include "server/wire/wire.h"

namespace heatline::cli {
namespace {

/// A whole file, or some of its functions.
struct Excerpt {
  std::string path;
  /// The first and last line of each function, in today's text. It is empty for the whole file.
  std::map<uint32_t, uint32_t> functions;

  bool holds(uint32_t line) const {
    return functions.empty() || std::ranges::any_of(functions, [line](const auto& range) {
             return range.first <= line && line <= range.second;
           });
  }
};

/// The function's head or, if the binary does not give that, its first line with samples.
SourceLocation startOf(const ViewContext& view, FunctionId function) {
  if (view.snapshot.frames().functions[function].definition == noId<LineId>)
    for (const auto& [path, file] : view.snapshot.files)
      if (const auto row = std::ranges::find(file.lines, function, &LineStats::function);
          row != file.lines.end())
        return view.locationOf(row->id);
  return view.locationOf(function);
}

Excerpt excerptOf(const ViewContext& view, const CallTarget& target) {
  Excerpt excerpt;
  for (const FunctionId function : target.functions) {
    const SourceLocation head = startOf(view, function);
    const TextPointer text = head.line ? view.documents.todayOf(head.path) : nullptr;
    if (!text || *head.line > text->lineCount()) continue;
    if (!excerpt.path.empty() && excerpt.path != head.path)
      throw Error("there are such functions in both {} and {}", excerpt.path, head.path)
          .withRemedy("name one as FILE:LINE");
    excerpt.path = head.path;
    uint32_t& last = excerpt.functions[*head.line] = text->outline().endOfBlock(*head.line);
    // The outline follows braces and indentation, which not every function's text has.
    if (const FileStats* file = view.file(head.path))
      for (const LineStats& row : last == *head.line ? std::span(file->lines) : std::span<const LineStats>())
        if (row.function == function && row.id != noId<LineId>)
          last = std::max(last, view.locationOf(row.id).line.value_or(0));
  }
  if (excerpt.functions.empty())
    throw Error("the source of {} ({}) cannot be shown", target.title,
                view.locationOf(target.functions.front()).label)
        .withRemedy("`heatline report -v` says why");
  return excerpt;
}

Excerpt excerptOf(const Context& context, const ViewContext& view) {
  const std::string& typed = context.options.target;
  const auto [name, line] = splitLineNumber(typed);
  // A program is often named like one of its functions.
  const bool isFunction = !line && !isSourceFileName(typed) && view.file(realPath(typed)) == nullptr &&
                          !functionsNamed(view.snapshot.frames(), typed).empty();
  if (!isFunction && !context.sourcePaths(typed).empty()) return {context.sourcePath(typed)};
  if (line) return excerptOf(view, targetAt(view, context.sourcePath(name), *line));
  if (!isFunction && (isSourceFileName(typed) || typed.find('/') != typed.npos))
    return {context.sourcePath(typed)};
  return excerptOf(view, targetNamed(view, typed));
}

std::vector<Cell> countCells(const ViewContext& view, const LineAnnotation* line) {
  if (line == nullptr ||
      (line->runs != nullptr && (!line->row->sums.total || view.snapshot.symbolized().profile.hasProbes())))
    return std::vector<Cell>(6);
  const Sums& sums = line->row->sums;
  const auto share = [&](const Count& count) { return count ? percentLabel(view.share(count)) : ""; };
  const Style heat = heatStyle(line->heat);
  Cell change;
  if (line->change && line->change->isReal)
    change = {view.changeLabel(*line->change), line->change->difference < 0 ? Style::Good : Style::Bad};
  return {change,
          {share(sums.total), heat},
          {share(sums.withInlined), Style::Dim},
          {share(sums.self), Style::Dim},
          {numberLabel(sums.total.samples), Style::Dim},
          {bar(view.share(sums.total), 8), line->heat > 0 ? heat : Style::Dim}};
}

void printListing(const Context& context, const ViewContext& view, const SourceText& text,
                  const Excerpt& excerpt, const Annotations& annotations) {
  std::map<uint32_t, const LineAnnotation*> lines;
  std::map<uint32_t, std::string> notes;
  for (const LineAnnotation& line : annotations.lines) lines[line.line] = &line;
  for (const FunctionAnnotation& function : annotations.functions)
    notes[function.line] = "   ◂ " + function.label;
  for (const LineAnnotation& line : annotations.lines)
    if (!view.snapshot.moreEvents.empty() || line.runs != nullptr)
      notes[line.line].insert(
          0,
          "   ◂ " + (view.snapshot.moreEvents.empty() ? runsLabel(view, *line.runs, line.row) : line.label));
  for (const LoopAnnotation& loop : annotations.loops) notes[loop.line] += "   ◂ " + loop.label;

  const uint32_t reach = context.options.context.value_or(text.lineCount());
  std::vector<std::vector<Cell>> rows;
  bool isSkipping = false;
  for (uint32_t number = 1; number <= text.lineCount(); ++number) {
    if (!excerpt.holds(number)) continue;
    const auto near = lines.lower_bound(number - std::min(number, reach));
    const bool isShown = !context.options.context || notes.contains(number) ||
                         (near != lines.end() && near->first <= uint64_t{number} + reach);
    if (!isShown && std::exchange(isSkipping, true)) continue;
    const auto here = lines.find(number);
    std::vector<Cell>& row =
        rows.emplace_back(countCells(view, here != lines.end() ? here->second : nullptr));
    row.push_back({isShown ? std::to_string(number) : "⋮", Style::Dim});
    if (!isShown) continue;
    isSkipping = false;
    const bool isHot = here != lines.end() && here->second->heat >= 3;
    row.push_back({listedLine(text.line(number)) + (notes.contains(number) ? notes[number] : ""),
                   isHot ? Style::Bold : Style::Plain});
  }
  context.terminal.table({{view.comparison != nullptr ? "change" : ""},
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
  const ViewContext view = context.load({.loops = true, .runs = true});
  const Excerpt excerpt = excerptOf(context, view);
  const std::string& path = excerpt.path;
  const FileStats* file = view.file(path);
  if (file != nullptr && file->source->isWithheld)
    throw Error("{} is not named like a source file, and may be private", path)
        .withRemedy("allow its folder with --source-map FROM=TO");
  if (file != nullptr && !file->source->found)
    throw Error("{} is not on this machine", path).withRemedy("name its folder with --source-map FROM=TO");
  const TextPointer text = context.workspace.documents.todayOf(path);
  if (!text) throw Error("{} cannot be read, or is over 64 MiB", path);
  Annotations annotations = heatline::annotate(view, path);
  const auto isOutside = [&](const auto& annotation) { return !excerpt.holds(annotation.line); };
  std::erase_if(annotations.lines, isOutside);
  std::erase_if(annotations.functions, isOutside);
  std::erase_if(annotations.loops, isOutside);
  if (context.options.json) {
    printJsonObject([&](protocol::JsonText& out) {
      out["file"].string(path);
      wire::writeAnnotations(out, annotations, 1);
      out["problems"].json(wire::of(view.problems()));
    });
    return 0;
  }
  if (!annotations.staleReason.empty() && annotations.functions.empty() &&
      !context.workspace.viewOptions.showStale)
    throw Error("{} Its counts could land on the wrong lines", annotations.staleReason)
        .withRemedy("build and record again, or use --show-stale.");

  const bool isBare = annotations.lines.empty() && annotations.functions.empty();
  context.printHeader(view);
  context.terminal.heading(pathLabel(path, context.roots()), !isBare ? annotations.staleReason
                                                             : file != nullptr && !file->lines.empty()
                                                                 ? "has no samples on its present lines"
                                                                 : "has no samples");
  if (!isBare) printListing(context, view, *text, excerpt, annotations);
  context.printClosing(view);
  return 0;
}

}  // namespace heatline::cli
