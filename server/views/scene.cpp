#include "server/views/scene.h"

#include <fmt/core.h>

#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

Spot spotOf(const SourceFile& file, uint32_t number, const Placement& placement,
            std::span<const std::filesystem::path> roots) {
  Spot spot{placement.today ? file.path : "", placement.lines.after(number)};
  spot.label = fmt::format("{}:{}", pathLabel(file.path, roots), spot.line.value_or(number));
  if (placement.today && !spot.line) spot.label += " (changed)";
  if (placement.compiled && !placement.withheld) spot.code = codeLabel(placement.compiled->line(number));
  return spot;
}

const Placement& Scene::placementOf(const SourceFile& file) const {
  const Placement*& placement = placed[&file];
  if (placement == nullptr) placement = &sources.placementOf(file, look.showStale);
  return *placement;
}

Spot Scene::spotOf(LineId line) const {
  const Frames& frames = snapshot.frames();
  return line != noId<LineId> ? spotOf(frames.files[frames.lines[line].file], frames.lines[line].number)
                              : Spot();
}

Spot Scene::spotOf(FunctionId id) const {
  const Function& function = snapshot.frames().functions[id];
  if (function.definition != noId<LineId>) return spotOf(function.definition);
  const std::filesystem::path object = snapshot.recording().profile.objects[function.object].path;
  return {.label = function.isPlaceholder ? "" : printable(object.filename().native())};
}

std::string Scene::weightLabel(const Count& count) const {
  return heatline::weightLabel(static_cast<double>(count.weight), snapshot.event().unit);
}

}  // namespace heatline
