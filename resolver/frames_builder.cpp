#include "resolver/frames_builder.h"

#include <fmt/core.h>
#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include "resolver/sources.h"

namespace heatline {
namespace {

class FramesBuilder {
public:
  explicit FramesBuilder(Recording& recording) : recording_(recording), frames_(recording.frames) {}

  /// Two spellings of one file become one file here, before anything is counted.
  void placeFiles(const Table<LocationId, Resolution>& resolutions, const Environment& environment) {
    Table<ObjectId, std::vector<const dwarf::SourceFile*>> byObject(recording_.objects.size());
    Table<ObjectId, std::vector<const dwarf::SourceFunction*>> functions(byObject.size());
    tsl::robin_set<const void*, WordHash> seen;
    for (const LocationId location : resolutions.ids()) {
      const auto note = [&](const dwarf::SourceFile* file) {
        if (file != nullptr && files_.try_emplace(file).second)
          byObject[recording_.profile.locations[location].object].push_back(file);
      };
      for (const dwarf::SourceFrame& frame : resolutions[location].frames) {
        note(frame.file);
        if (frame.function == nullptr || !seen.insert(frame.function).second) continue;
        note(frame.function->file);
        functions[recording_.profile.locations[location].object].push_back(frame.function);
      }
    }

    std::unordered_map<std::string, FileId> byPath;
    for (const ObjectId object : byObject.ids()) {
      const Binding* binding = recording_.bindings->objects[object].get();
      const Binary* binary = binding != nullptr ? binding->binary().get() : nullptr;
      std::vector<SourceFile> placed =
          placeSourcesOf(byObject[object], functions[object], binary, recording_.objects[object].isSystem,
                         binding != nullptr ? binding->buildTime() : std::nullopt, environment);
      for (size_t index = 0; index < placed.size(); ++index) {
        const SourceBuilds& stated = recording_.profile.sources;
        if (const auto own = stated.find(byObject[object][index]->path);
            binary == nullptr && own != stated.end())
          placed[index].builds = own->second;
        const auto [entry, isNew] = byPath.try_emplace(placed[index].path);
        if (isNew) entry->second = frames_.files.add(placed[index]);
        std::vector<Build>& builds = frames_.files[entry->second].builds;
        for (const Build& build : placed[index].builds)
          if (std::ranges::find(builds, build) == builds.end()) builds.push_back(build);
        files_[byObject[object][index]] = entry->second;
      }
    }
  }

  void add(const Resolution& resolution, ObjectId object) {
    Frames::Chain chain{static_cast<uint32_t>(frames_.all.size()), 0, resolution.reason, resolution.caveat,
                        resolution.address};
    for (const dwarf::SourceFrame& frame : resolution.frames) {
      const bool bySymbol = &frame == &resolution.frames.back() && !resolution.symbol.empty();
      frames_.all.push_back({bySymbol || frame.function == nullptr
                                 ? symbolFunction(bySymbol ? resolution.symbol : "", object)
                                 : function(*frame.function, object),
                             line(frame.file, frame.line)});
    }
    if (resolution.frames.empty()) frames_.all.push_back({symbolFunction(resolution.symbol, object)});
    chain.count = static_cast<uint32_t>(frames_.all.size()) - chain.first;
    frames_.chains.add(chain);

    ObjectFindings& findings = recording_.objects[object];
    for (const std::optional<Reason>& reason : {resolution.reason, resolution.caveat})
      if (reason && !findings.partProblems.contains(*reason) &&
          std::ranges::find(findings.problems, *reason, &Problem::reason) == findings.problems.end()) {
        const Binding* binding = recording_.bindings->objects[object].get();
        findings.partProblems.emplace(*reason, binding != nullptr
                                                   ? binding->describeReason(*reason, resolution.detail)
                                                   : describe(*reason, "", "", false));
      }
  }

private:
  LineId line(const dwarf::SourceFile* file, uint32_t number) {
    if (file == nullptr || number == 0) return noId<LineId>;
    const FileId id = files_.at(file);
    const auto [entry, isNew] =
        lines_.try_emplace(pack(id, number), LineId{static_cast<uint32_t>(frames_.lines.size())});
    if (isNew) frames_.lines.add({id, number});
    return entry->second;
  }

  /// An inline function is one function in all binaries that have it.
  FunctionId intern(std::string_view symbol, LineId definition, ObjectId object, bool isPlaceholder) {
    const uint64_t place = definition != noId<LineId> ? pack(0, definition) : pack(1, object);
    const auto [entry, isNew] =
        functions_.try_emplace({symbol, place}, FunctionId{static_cast<uint32_t>(frames_.functions.size())});
    if (isNew) frames_.functions.add({std::string(symbol), definition, object, isPlaceholder});
    return entry->second;
  }

  FunctionId function(const dwarf::SourceFunction& source, ObjectId object) {
    if (const auto known = sourceFunctions_.find(&source); known != sourceFunctions_.end())
      return known->second;
    const FunctionId id = intern(source.symbol, line(source.file, source.line), object, false);
    frames_.functions[id].isImplicit = source.isImplicit;
    return sourceFunctions_[&source] = id;
  }

  FunctionId symbolFunction(std::string_view symbol, ObjectId object) {
    // A symbol's name stays at one address, which is quicker to look up than its text.
    if (!symbol.empty()) {
      const auto [entry, isNew] = sourceFunctions_.try_emplace(symbol.data());
      return isNew ? entry.value() = intern(symbol, noId<LineId>, object, false) : entry->second;
    }
    auto& [name, id] = placeholders_[object];
    if (!name.empty()) return id;
    name = std::filesystem::path(recording_.profile.objects[object].path).filename();
    if (!name.starts_with('[')) name = fmt::format("[{}]", name.empty() ? "unknown" : name);
    return id = intern(name, noId<LineId>, object, true);
  }

  using FunctionKey = std::pair<std::string_view, uint64_t>;
  struct FunctionHash {
    size_t operator()(const FunctionKey& key) const {
      return hashWords(std::hash<std::string_view>()(key.first), key.second);
    }
  };

  Recording& recording_;
  Frames& frames_;
  tsl::robin_map<const void*, FileId, WordHash> files_;
  tsl::robin_map<uint64_t, LineId, WordHash> lines_;
  tsl::robin_map<const void*, FunctionId, WordHash> sourceFunctions_;
  std::unordered_map<FunctionKey, FunctionId, FunctionHash> functions_;
  Table<ObjectId, std::pair<std::string, FunctionId>> placeholders_{recording_.objects.size()};
};

}  // namespace

void fillFrames(Recording& recording, const Table<LocationId, Resolution>& resolutions,
                const Environment& environment) {
  FramesBuilder builder(recording);
  size_t frameCount = 0;
  for (const Resolution& resolution : resolutions)
    frameCount += std::max<size_t>(resolution.frames.size(), 1);
  recording.frames.all.reserve(frameCount);
  builder.placeFiles(resolutions, environment);
  for (const LocationId location : resolutions.ids())
    builder.add(resolutions[location], recording.profile.locations[location].object);
}

}  // namespace heatline
