#include "resolver/load/frames_builder.h"

#include <fmt/core.h>
#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include "resolver/binary/source_placer.h"
#include "resolver/profile/row_index.h"

namespace heatline {
namespace {

class FramesBuilder {
public:
  explicit FramesBuilder(SymbolizedProfile& symbolized)
      : symbolized_(symbolized), frames_(symbolized.frames) {}

  /// Two spellings of one file become one file here, and two versions of one line become one line, before
  /// anything is counted.
  void placeFiles(Resolutions& resolutions, const Environment& environment, Tasks& tasks) {
    // Each object has two origins: one for its binary's frames, and one for frames recorded in the profile.
    Table<ObjectId, std::pair<size_t, size_t>> origins(symbolized_.objects.size());
    for (const ObjectId object : origins.ids()) {
      const bool isSystem = symbolized_.objects[object].isSystem;
      if (const MappedBinary* mapped = symbolized_.mappedBinaries->objects[object].get();
          mapped != nullptr && mapped->binary())
        origins[object].first = placer_.addOrigin({mapped->binary().get(), isSystem, mapped->buildTime()});
      origins[object].second = placer_.addOrigin({.isSystem = isSystem,
                                                  .buildId = symbolized_.profile.objects[object].buildId,
                                                  .recorded = &symbolized_.profile.sources});
    }
    size_t frameCount = 0;
    for (const LocationId location : resolutions.ids()) {
      resolutions.prefetchAfter(location);
      const Resolution& resolution = resolutions[location];
      frameCount += std::max<size_t>(resolution.frames.size(), 1);
      const auto [ofBinary, ofProfile] = origins[symbolized_.profile.locations[location].object];
      const size_t origin = resolution.isRecorded ? ofProfile : ofBinary;
      for (const CompiledFrame& frame : resolution.frames) placer_.add(origin, frame, resolution.body);
      if (resolution.entryLine != 0) entryLines_[resolution.frames.back().function] = resolution.entryLine;
    }
    frames_.all.reserve(frameCount);
    frames_.chains.reserve(resolutions.size());
    for (SourceFile& file : placer_.settle(environment, tasks)) frames_.files.add(std::move(file));
  }

  void add(const Resolution& resolution, ObjectId object) {
    Frames::Chain chain{static_cast<uint32_t>(frames_.all.size()), 0, resolution.reason, resolution.caveat,
                        resolution.address};
    for (const CompiledFrame& frame : resolution.frames) {
      const bool bySymbol =
          &frame == &resolution.frames.back() && !resolution.symbol.empty() && resolution.entryLine == 0;
      frames_.all.push_back({bySymbol || frame.function == nullptr
                                 ? symbolFunction(bySymbol ? resolution.symbol : "", object)
                                 : function(frame, object, resolution.body),
                             line(frame.file, frame.line, resolution.body)});
    }
    if (resolution.frames.empty()) frames_.all.push_back({symbolFunction(resolution.symbol, object)});
    chain.isSplitPart = resolution.isSplitPart;
    chain.count = static_cast<uint32_t>(frames_.all.size()) - chain.first;
    frames_.chains.add(chain);
    addAliases(frames_.all.back().function, resolution.aliases, object);

    ObjectFindings& findings = symbolized_.objects[object];
    for (const std::optional<Reason>& reason : {resolution.reason, resolution.caveat})
      if (reason && !findings.partProblems.contains(*reason) &&
          std::ranges::find(findings.problems, *reason, &Problem::reason) == findings.problems.end()) {
        const MappedBinary* mapped = symbolized_.mappedBinaries->objects[object].get();
        findings.partProblems.emplace(*reason, mapped != nullptr
                                                   ? mapped->describeReason(*reason, resolution.detail)
                                                   : describe(*reason, "", nullptr, "", false));
      }
  }

private:
  void addAliases(FunctionId id, std::span<const Symbol> symbols, ObjectId object) {
    if (symbols.empty() || !withAliases_.insert(symbols.data()).second) return;
    Function& function = frames_.functions[id];
    for (const Symbol& symbol : symbols)
      for (const std::string_view name :
           {symbol.name, symbolized_.mappedBinaries->objects[object]->binary()->ifuncOf(symbol.name)})
        if (!name.empty() && name != function.symbol) function.aliases.emplace_back(name);
  }

  LineId line(const CompiledFile* file, uint32_t number, const BodyId& body) {
    if (file == nullptr || number == 0) return noId<LineId>;
    const auto [index, placed] = placer_.placeOf(placer_.compilationOf(file, body), number);
    const Line wanted{FileId{static_cast<uint32_t>(index)}, number, placed};
    const auto isWanted = [&](uint32_t row) {
      const Line& other = frames_.lines[LineId{row}];
      return other.file == wanted.file && other.placed == wanted.placed &&
             other.position() == wanted.position();
    };
    const LineId id{lines_.intern(hashWords(pack(index, wanted.position())),
                                  static_cast<uint32_t>(frames_.lines.size()), isWanted)};
    if (indexOf(id) == frames_.lines.size()) frames_.lines.add(wanted);
    if (number == placed) frames_.lines[id].number = number;
    return id;
  }

  /// An inline function gets the same FunctionId in all binaries that contain it.
  FunctionId intern(std::string_view symbol, LineId definition, ObjectId object, bool isPlaceholder) {
    const uint64_t place = definition != noId<LineId> ? pack(0, definition) : pack(1, object);
    const auto isWanted = [&](uint32_t row) {
      const Function& other = frames_.functions[FunctionId{row}];
      return other.symbol == symbol && other.definition == definition &&
             (definition != noId<LineId> || other.object == object);
    };
    const FunctionId id{functions_.intern(hashWords(std::hash<std::string_view>()(symbol), place),
                                          static_cast<uint32_t>(frames_.functions.size()), isWanted)};
    if (indexOf(id) == frames_.functions.size())
      frames_.functions.add({std::string(symbol), definition, object, isPlaceholder});
    return id;
  }

  FunctionId function(const CompiledFrame& frame, ObjectId object, const BodyId& body) {
    const CompiledFunction& source = *frame.function;
    const auto [entry, isNew] = sourceFunctions_.try_emplace(&source);
    if (entry->second.isOnly) return entry->second.id;
    const auto entryLine = source.line == 0 ? entryLines_.find(&source) : entryLines_.end();
    const LineId definition = entryLine != entryLines_.end() ? line(frame.file, entryLine->second, body)
                                                             : line(source.file, source.line, body);
    // Two files of one name, or two versions of a file, can give one function two definitions.
    if (isNew || frames_.functions[entry->second.id].definition != definition) {
      entry.value() = {intern(source.symbol, definition, object, false),
                       source.hasPlace() && placer_.onlyCompilationOf(source.file)};
      frames_.functions[entry->second.id].isImplicit = source.isImplicit;
    }
    return entry->second.id;
  }

  FunctionId symbolFunction(std::string_view symbol, ObjectId object) {
    // A symbol's name has a stable address in memory, which is quicker to look up than its text.
    if (!symbol.empty()) {
      const auto [entry, isNew] = sourceFunctions_.try_emplace(symbol.data());
      return isNew ? entry.value().id = intern(symbol, noId<LineId>, object, false) : entry->second.id;
    }
    auto& [name, id] = placeholders_[object];
    if (!name.empty()) return id;
    name = std::filesystem::path(symbolized_.profile.objects[object].path).filename();
    if (!name.starts_with('[')) name = fmt::format("[{}]", name.empty() ? "unknown" : name);
    return id = intern(name, noId<LineId>, object, true);
  }

  SymbolizedProfile& symbolized_;
  Frames& frames_;
  SourcePlacer placer_;
  RowIndex lines_, functions_;
  struct KnownFunction {
    FunctionId id;
    /// Whether it has this id in all frames.
    bool isOnly;
  };
  tsl::robin_map<const void*, KnownFunction, WordHash> sourceFunctions_;
  tsl::robin_map<const void*, uint32_t, WordHash> entryLines_;
  tsl::robin_set<const void*, WordHash> withAliases_;
  Table<ObjectId, std::pair<std::string, FunctionId>> placeholders_{symbolized_.objects.size()};
};

void markSharedDefinitions(Frames& frames) {
  Table<LineId, Function*> first(frames.lines.size());
  for (Function& function : frames.functions)
    if (function.definition != noId<LineId>)
      if (Function* other = std::exchange(first[function.definition], &function))
        other->sharesDefinition = function.sharesDefinition = true;
}

}  // namespace

void fillFrames(SymbolizedProfile& symbolized, Resolutions& resolutions, const Environment& environment,
                Tasks& tasks) {
  FramesBuilder builder(symbolized);
  builder.placeFiles(resolutions, environment, tasks);
  for (const LocationId location : resolutions.ids()) {
    resolutions.prefetchAfter(location);
    // Freeing the frames is cheapest now, while they are in the processor's cache.
    builder.add(std::exchange(resolutions[location], {}), symbolized.profile.locations[location].object);
  }
  markSharedDefinitions(symbolized.frames);
  auto chain = symbolized.frames.chains.end() - std::ssize(symbolized.mappedBinaries->derivedLocations);
  for (const DerivedLocation& location : symbolized.mappedBinaries->derivedLocations)
    chain++->isRestored = location.isRestored;
}

}  // namespace heatline
