#include "server/sources/document_store.h"

namespace heatline {

void DocumentStore::close(const std::string& path) {
  open_.erase(path);
  placements_.erase(path);
}

TextPointer DocumentStore::openText(const std::string& path) const {
  const auto open = open_.find(path);
  return open != open_.end() ? open->second : nullptr;
}

TextPointer DocumentStore::todayOf(const std::string& path) {
  if (TextPointer open = openText(path)) return open;
  TextOnDisk& known = onDisk_[path];
  return (known = known.refreshed(path)).text;
}

std::shared_ptr<const Placement> DocumentStore::placementOf(const SourceFile& file, bool showStale) {
  if (!file.compiled) return std::make_shared<const Placement>();
  // The load has read the file already, which usually spares reading it here.
  if (TextOnDisk& known = onDisk_[file.path]; known.statusChanged <= file.compiled->onDisk.statusChanged)
    known = file.compiled->onDisk;
  const TextPointer today = todayOf(file.path);
  auto& recent = placements_[file.path];
  for (const auto& placement : recent)
    if (placement && placement->compiled == file.compiled && placement->today == today &&
        placement->showsStale == showStale)
      return placement;
  if (recent[0] && recent[0]->compiled != file.compiled) recent[1] = recent[0];
  return recent[0] = std::make_shared<const Placement>(Placement{
             file.compiled, today, today ? LineMap(*file.compiled->text, *today) : LineMap(), showStale});
}

}  // namespace heatline
