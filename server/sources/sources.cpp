#include "server/sources/sources.h"

namespace heatline {

void Sources::close(const std::string& path) {
  open_.erase(path);
  placements_.erase(path);
}

TextPointer Sources::openText(const std::string& path) const {
  const auto open = open_.find(path);
  return open != open_.end() ? open->second : nullptr;
}

const Placement& Sources::placementOf(const SourceFile& file, bool showStale) {
  CompiledText compiled = history_.compiledTextOf(file);
  TextPointer today = openText(file.path);
  if (!today && file.found) today = history_.observe(file.path);
  const bool withheld = !compiled.staleReason.empty() && !showStale;

  Placement& placement = placements_[file.path];
  if (placement.compiled != compiled.text || placement.today != today || placement.withheld != withheld)
    placement = {compiled.text, today, "",
                 compiled.text && today && !withheld ? LineMap(*compiled.text, *today) : LineMap(), withheld};
  placement.staleReason = std::move(compiled.staleReason);
  return placement;
}

}  // namespace heatline
