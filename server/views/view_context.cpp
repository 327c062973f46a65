#include "server/views/view_context.h"

#include <fmt/core.h>

#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

SourceLocation locationOf(const SourceFile& file, uint32_t number, uint32_t placed,
                          const Placement& placement, std::span<const std::filesystem::path> roots) {
  SourceLocation location{placement.today ? file.path : "", placement.lineOf(number, placed)};
  location.label = fmt::format("{}:{}", pathLabel(file.path, roots), location.line.value_or(number));
  if (placement.today && !location.line) location.label += " (changed)";
  if (placement.compiled)
    location.code = codeLabel(placement.compiled->text->line(placement.placeOf(number, placed)));
  return location;
}

const FileStats* ViewContext::file(const std::string& path) const {
  const auto found = files().find(path);
  return found != files().end() ? &found->second : nullptr;
}

bool ViewContext::mayShareTextOf(const std::string& path) const {
  const FileStats* stats = file(path);
  // A link in the workspace makes a file the user's own, wherever it leads.
  return stats != nullptr && stats->source->own && stats->source->compiled &&
         !stats->source->compiled->isPrivate &&
         std::ranges::any_of(snapshot.roots(), [&](const auto& root) { return isWithin(path, root); });
}

const Placement& ViewContext::placementOf(const SourceFile& file) const {
  std::shared_ptr<const Placement>& placement = placed[&file];
  if (!placement) placement = documents.placementOf(file, options.showStale);
  return *placement;
}

const LineStats* ViewContext::rowAt(const FileStats& file, uint32_t line) const {
  const Placement& placement = placementOf(*file.source);
  const LineStats* row = file.rowAt(placement.lines.before(line).value_or(0));
  return row != nullptr && (row->line.placed != 0 || placement.showsStale) ? row : nullptr;
}

const StaleFunction* ViewContext::staleFunction(FunctionId function) const {
  const Frames& frames = snapshot.frames();
  if (frames.functions[function].definition == noId<LineId>) return nullptr;
  const Line& head = frames.lines[frames.functions[function].definition];
  const auto& compiled = frames.files[head.file].compiled;
  if (!compiled || head.placed != 0) return nullptr;
  const auto stale = compiled->staleFunctions.find(head.number);
  return stale != compiled->staleFunctions.end() ? &stale->second : nullptr;
}

uint32_t ViewContext::headOf(FunctionId function) const {
  const Frames& frames = snapshot.frames();
  if (frames.functions[function].definition == noId<LineId>) return 0;
  if (const StaleFunction* stale = staleFunction(function)) return stale->head;
  const Line& head = frames.lines[frames.functions[function].definition];
  return options.showStale || !frames.files[head.file].compiled ? head.position() : head.placed;
}

SourceLocation ViewContext::locationOf(LineId line) const {
  const Frames& frames = snapshot.frames();
  return line != noId<LineId> ? locationOf(frames.fileOf(line), frames.lines[line]) : SourceLocation();
}

SourceLocation ViewContext::locationOf(FunctionId id) const {
  const Function& function = snapshot.frames().functions[id];
  if (function.definition != noId<LineId>) {
    const Line& head = snapshot.frames().lines[function.definition];
    return locationOf(snapshot.frames().files[head.file], {head.file, head.number, headOf(id)});
  }
  const std::filesystem::path object = snapshot.symbolized().profile.objects[function.object].path;
  return {.label = function.isPlaceholder ? "" : printable(object.filename().native())};
}

std::string ViewContext::changeLabel(const Change& change) const {
  const auto all = static_cast<double>(snapshot.heat.all.weight);
  if (!options.compareShares || all == 0) return differenceLabel(change.difference, snapshot.event().unit);
  return fmt::format("{}{:.1f} points", change.difference < 0 ? "−" : "+",
                     std::abs(change.difference) * 100 / all);
}

bool ViewContext::isLoudEnough(double weight) const {
  return std::abs(weight) * 100 >=
         options.minPercent * std::abs(static_cast<double>(snapshot.heat.all.weight));
}

std::string ViewContext::weightLabel(const Count& count) const {
  return heatline::weightLabel(static_cast<double>(count.weight), snapshot.event().unit);
}

}  // namespace heatline
