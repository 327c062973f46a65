#include "resolver/binary/source_placer.h"

#include "resolver/dwarf/shapes.h"

namespace heatline {

size_t SourcePlacer::addOrigin(const Origin& origin) {
  origins_.push_back(origin);
  return origins_.size() - 1;
}

void SourcePlacer::add(size_t origin, const CompiledFrame& frame, const BodyId& body) {
  if (frame.function != nullptr && frame.function->file != nullptr && frame.function->file != frame.file)
    note(origin, frame.function->file, body);
  if (frame.file == nullptr) return;
  NamedFile& named = note(origin, frame.file, body);
  if (origins_[origin].binary != nullptr || frame.function == nullptr || frame.line == 0) return;
  uint32_t& first = named.recordedLines.try_emplace(frame.function, frame.line).first->second;
  first = std::min(first, frame.line);
}

SourcePlacer::NamedFile& SourcePlacer::note(size_t origin, const CompiledFile* file, const BodyId& body) {
  const auto [entry, isNew] = byFile_.try_emplace(file);
  if (isNew) entry.value() = {&files_.emplace_back(NamedFile{file, origin})};
  std::vector<BodyId>& bodies = entry->second.named->bodies;
  if (bodies.empty() || bodies.back() != body) bodies.push_back(body);
  return *entry->second.named;
}

std::vector<SourceFile> SourcePlacer::settle(const Environment& environment, Tasks& tasks) {
  locate(environment, tasks);
  std::vector<Compilation> compilations = listCompilations();
  for (const NamedFile& named : files_)
    if (named.compilations.size() == 1) byFile_[named.file].only = named.compilations.front().second;
  addShapes(compilations, tasks);
  SourceVerdicts judged = environment.sources.judge(std::move(compilations), tasks);
  verdicts_ = std::move(judged.verdicts);
  return std::move(judged.files);
}

void SourcePlacer::locate(const Environment& environment, Tasks& tasks) {
  std::vector<std::vector<NamedFile*>> byOrigin(origins_.size());
  for (NamedFile& named : files_) byOrigin[named.origin].push_back(&named);
  for (size_t index = 0; index < origins_.size(); ++index) {
    if (byOrigin[index].empty()) continue;
    const auto [binary, isSystem, built, buildId, recorded] = origins_[index];
    SourceQuery query{.isSystem = isSystem, .isRecorded = binary == nullptr};
    for (const NamedFile* named : byOrigin[index]) query.paths.push_back(named->file->path);
    if (binary != nullptr) query.witnesses = binary->someSources();
    std::vector<SourceFile> located = environment.sources.locate(query);
    for (auto file = located.begin(); NamedFile * named : byOrigin[index]) {
      named->located = std::move(*file++);
      std::vector<SourceStamp>& stamps = named->located.stamps;
      stamps = binary != nullptr ? std::vector<SourceStamp>{{built, named->file->md5}}
                                 : recorded->at(named->file->path);
      for (SourceStamp& stamp : stamps)
        stamp.buildId = binary != nullptr ? binary->runtime().buildId() : buildId;
    }
  }

  for (NamedFile& named : files_) {
    if (origins_[named.origin].binary == nullptr || (!named.located.found && named.located.rivals.empty()))
      continue;
    tasks.add([&](unsigned) {
      named.needsShapes = !named.located.found || named.file->md5.empty() ||
                          !environment.sources.knowsText(named.located, named.file->md5);
      if (!named.needsShapes) return;
      std::ranges::sort(named.bodies);
      named.bodies.erase(std::unique(named.bodies.begin(), named.bodies.end()), named.bodies.end());
    });
  }
  tasks.wait();
}

std::vector<Compilation> SourcePlacer::listCompilations() {
  std::vector<Compilation> compilations;
  // A unit may spell one file in two ways.
  std::map<std::tuple<size_t, uint32_t, std::string_view, std::string_view>, size_t> byUnit;
  for (NamedFile& named : files_) {
    const Compilation fresh{named.file->path, named.located, origins_[named.origin].binary == nullptr};
    if (!named.needsShapes) {
      named.compilations = {{0, compilations.size()}};
      std::vector<FunctionShape>& shapes = compilations.emplace_back(fresh).functions;
      for (const auto& [function, line] : named.recordedLines)
        shapes.push_back({.symbol = function->symbol, .marks = {{line}}});
      continue;
    }
    for (const auto& [unit, offset] : named.bodies) {
      if (!named.compilations.empty() && named.compilations.back().first == unit) continue;
      const auto [entry, isNew] =
          byUnit.try_emplace({named.origin, unit, named.located.path, named.file->md5}, compilations.size());
      if (isNew) compilations.push_back(fresh);
      named.compilations.emplace_back(unit, entry->second);
    }
  }
  return compilations;
}

void SourcePlacer::addShapes(std::vector<Compilation>& compilations, Tasks& tasks) const {
  struct UnitWork {
    std::vector<uint64_t> bodies;
    tsl::robin_map<const void*, std::vector<FunctionShape>*, WordHash> lists;
  };
  std::map<std::pair<size_t, uint32_t>, UnitWork> units;
  for (const NamedFile& named : files_)
    for (const BodyId& body : named.needsShapes ? std::span(named.bodies) : std::span<const BodyId>()) {
      UnitWork& work = units[{named.origin, body.unit}];
      if (body.offset != 0) work.bodies.push_back(body.offset);
      work.lists[named.file] = &compilations[compilationOf(named.file, body)].functions;
    }
  for (auto& unit : units)
    tasks.add([&](unsigned thread) {
      const auto [origin, index] = unit.first;
      UnitWork& work = unit.second;
      std::ranges::sort(work.bodies);
      work.bodies.erase(std::unique(work.bodies.begin(), work.bodies.end()), work.bodies.end());
      const auto listOf = [&](const CompiledFile* file) {
        const auto list = work.lists.find(file);
        return list != work.lists.end() ? list->second : nullptr;
      };
      std::set<const void*> distinct;
      for (const auto& [file, list] : work.lists) distinct.insert(list);
      origins_[origin].binary->addShapes(index, work.bodies, listOf, distinct.size() < work.lists.size(),
                                         thread);
    });
  tasks.wait();
}

size_t SourcePlacer::compilationOf(const CompiledFile* file, const BodyId& body) const {
  const auto& [named, only] = byFile_.at(file);
  return only ? *only
              : std::ranges::lower_bound(named->compilations, std::pair(body.unit, size_t{0}))->second;
}

SourcePlacer::Place SourcePlacer::placeOf(size_t compilation, uint32_t line) const {
  const auto& [file, place] = verdicts_[compilation];
  return {file, place ? place(line) : 0};
}

}  // namespace heatline
