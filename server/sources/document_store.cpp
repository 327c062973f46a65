#include "server/sources/document_store.h"

namespace heatline {

DocumentStore::DocumentStore(const DocumentStore& other)
    : documents_(other.documents_), onDisk_(other.onDisk_), placements_(other.placements_) {
  for (const auto& [name, document] : other.documents_)
    if (other.activeAt(document.path) == &document) activate(documents_.at(name));
}

const Document& DocumentStore::put(const std::string& name, Document document) {
  // A link may lead to another file by the time that it is opened again.
  if (const Document* old = find(name); old != nullptr && old->path != document.path) close(name);
  const Document& stored = documents_[name] = std::move(document);
  activate(stored);
  return stored;
}

void DocumentStore::close(const std::string& name) {
  const auto closed = documents_.extract(name);
  if (!closed) return;
  active_.erase(closed.mapped().path);
  placements_.erase(closed.mapped().path);
  for (const auto& [otherName, other] : documents_)
    if (other.path == closed.mapped().path) activate(other);
}

const Document* DocumentStore::find(const std::string& name) const {
  const auto found = documents_.find(name);
  return found != documents_.end() ? &found->second : nullptr;
}

const Document* DocumentStore::activeAt(const std::string& path) const {
  const auto found = active_.find(path);
  return found != active_.end() ? found->second : nullptr;
}

TextPointer DocumentStore::todayOf(const std::string& path) {
  if (const Document* open = activeAt(path)) return open->text;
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
