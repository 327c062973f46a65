#include "resolver/load/load.h"

#include <atomic>
#include <set>

#include "resolver/code/instruction.h"
#include "resolver/load/binary_mapper.h"
#include "resolver/load/drop_frames.h"
#include "resolver/load/early_calls.h"
#include "resolver/load/early_lookups.h"
#include "resolver/load/frames_builder.h"
#include "resolver/load/probed_lines.h"
#include "resolver/load/restore_frames.h"
#include "resolver/load/sample_fit.h"
#include "resolver/load/unused_binaries.h"
#include "resolver/profile/hybrid.h"
#include "resolver/profile/jit_names.h"
#include "resolver/profile/merge.h"
#include "resolver/profile/read.h"
#include "resolver/profile/waiting.h"
#include "resolver/search/places.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// The fraction of a load's progress that is assigned to reading the profile.
constexpr double readingPart = 0.4;
constexpr const char* readingDebugData = "reading debug information";

std::optional<FileTime> lastWritten(const std::filesystem::path& profile) {
  const auto identity = profile != "-" ? profileIdentity(profile) : std::nullopt;
  return identity ? std::optional(identity->modified) : std::nullopt;
}

/// If a profile does not say which version of a file its lines refer to, assume the one at `recordedAt`.
void dateOwnLines(Profile& profile, std::optional<FileTime> recordedAt) {
  for (const RecordedFrames& recorded : profile.recordedFrames)
    for (const RecordedFrame& frame : recorded.frames)
      if (!frame.file.empty() && !profile.sources.contains(frame.file))
        profile.sources[frame.file] = {{recordedAt}};
}

bool hasLines(const RecordedFrames& recorded) {
  return std::ranges::any_of(
      recorded.frames, [](const RecordedFrame& frame) { return frame.line != 0 && !frame.file.empty(); });
}

/// One load. Binaries are found and inflated while the profile is still being read.
class Load {
public:
  Load(const Environment& environment, BinaryCache& binaryCache)
      : environment_(environment),
        mapper_(environment, binaryCache),
        tasks_(binaryCache.threads(), environment.job.stop) {}

  std::shared_ptr<const SymbolizedProfile> run(const std::vector<std::filesystem::path>& paths,
                                               bool keepTimes) {
    symbolized_->paths = paths;
    std::vector<Profile> parts;
    parts.reserve(paths.size());
    tasks_.spareOneCore(true);
    for (const std::filesystem::path& path : paths) parts.push_back(read(path, keepTimes));
    tasks_.spareOneCore(false);
    Profile& profile = symbolized_->profile = parts.size() == 1 ? std::move(parts.front()) : merge(parts);
    if (profile.events.empty()) profile.events.add({"none", "count"});
    addHybridEvents(profile);
    addWaitingEvent(profile);

    environment_.job.report(readingDebugData, readingPart);
    listWanted();
    mapAll();
    early_.keepThoseOf(*mappedBinaries_, profile, tasks_);
    symbolized_->unusedBinaries = unusedBinaries(environment_.search.binaries, *mappedBinaries_);
    background_.add([this](unsigned) { releasePages(); });
    tasks_.addFirst([this](unsigned thread) { restoreFrames(thread); });
    resolveAndPlace();
    logKallsyms();
    return symbolized_;
  }

  std::shared_ptr<const SymbolizedProfile> runAgain(const SymbolizedProfile& old) {
    *symbolized_ = {old.paths, old.profile, {}, old.tree, old.objects, old.unusedBinaries};
    *mappedBinaries_ = *old.mappedBinaries;
    listWanted();
    resolveAndPlace();
    return symbolized_;
  }

private:
  /// This runs while other threads resolve the recorded locations.
  void restoreFrames(unsigned thread) {
    Profile& profile = symbolized_->profile;
    std::shared_ptr<RecordedCalls> calls;
    Restoration restoration;
    if (!environment_.asRecorded && profile.calls.empty()) {
      calls = earlyCalls_.take(*mappedBinaries_);
      restoration = findRestoration(
          profile, *calls, [this](LocationId id) { return addressOf(id); }, thread, environment_.job.stop);
    }
    mappedBinaries_->derivedLocations = std::move(restoration.derived);
    const size_t locations = profile.locations.size() + mappedBinaries_->derivedLocations.size();
    background_.add(
        [this, locations, calls = std::move(calls), restoration = std::move(restoration)](unsigned) mutable {
          calls.reset();
          restoreStacks(symbolized_->profile, restoration, environment_.job.stop);
          symbolized_->tree = StackTree(symbolized_->profile.stacks, locations);
        });
  }

  /// Each step of a load reads other parts of an index and its binary, which need not all be in memory at
  /// once.
  void releasePages() const {
    for (const auto& mapped : mappedBinaries_->objects)
      if (mapped && mapped->binary()) mapped->binary()->releasePages();
  }

  void resolveDerivedLocations() {
    Table<LocationId, Location>& locations = symbolized_->profile.locations;
    const std::vector<DerivedLocation>& derived = mappedBinaries_->derivedLocations;
    const size_t first = resolutions_.size();
    resolutions_.growTo(first + derived.size());
    for (size_t index = locations.size() - first; index < derived.size(); ++index) {
      const ElfImage& image = mappedBinaries_->objects[derived[index].object]->binary()->runtime();
      const FileOffset offset = image.offsetOf(derived[index].addresses.front()).value_or(FileOffset());
      locations.add({.object = derived[index].object, .position = raw(offset)});
    }
    constexpr size_t step = 64;
    for (size_t begin = 0; begin < derived.size(); begin += step)
      tasks_.add([&, begin](unsigned thread) {
        for (size_t index = begin; index < std::min(begin + step, derived.size()); ++index)
          resolutions_[LocationId{static_cast<uint32_t>(first + index)}] = resolveDerived(
              derived[index], *mappedBinaries_->objects[derived[index].object]->binary(), thread);
      });
    tasks_.wait();
  }

  void resolveAndPlace() {
    resolveAll();
    tasks_.wait();
    resolveDerivedLocations();
    for (const auto& mapped : mappedBinaries_->objects)
      if (mapped && mapped->binary()) mapped->binary()->checkIntact();
    background_.add([this](unsigned) { releasePages(); });
    for (const LocationId id : resolutions_.ids()) useRecordedFrames(id);
    moveHitsToProbedLines(symbolized_->profile, *mappedBinaries_, tasks_, resolutions_);
    fillFrames(*symbolized_, resolutions_, environment_, tasks_);
    background_.wait();
    dropFrames(*symbolized_, environment_.job.stop);
  }

  Profile read(const std::filesystem::path& path, bool keepTimes) {
    const std::optional<FileTime> recordedAt = lastWritten(path);
    recorded_ = std::max(recorded_, recordedAt);
    if (!firstRecorded_ || (recordedAt && recordedAt < firstRecorded_)) firstRecorded_ = recordedAt;
    const std::string step = "reading " + path.filename().string();
    environment_.job.report(step, 0);

    ReadOptions options{.keepTimes = keepTimes, .stop = environment_.job.stop};
    options.onProgress = [&](double done) { environment_.job.report(step, done * readingPart); };
    options.identifyFile = [&](const Machine& machine, const MappedFile& file) {
      return mapper_.identify(machine, file, recordedAt);
    };
    options.onObject = [&](const Machine& machine, const Object& object, const Mapping& mapping) {
      // A JIT map is judged by the age of its process, which only the end of the recording tells.
      if (object.kind == Object::Kind::Jit) return;
      mapper_.noteMapping(object, mapping);
      tasks_.addFirst([=, this](unsigned) { mapper_.map(machine, object, recordedAt, tasks_); });
    };
    options.unwindRule = [&](const Machine& machine, const Object& object, uint64_t position) {
      const std::shared_ptr<const MappedBinary> mapped = mapper_.map(machine, object, recordedAt, tasks_);
      const auto address = mapped->place(position, {});
      return address ? mapped->binary()->unwindRule(*address) : std::nullopt;
    };
    options.endsCall = [&](const Machine& machine, const Object& object, uint64_t position) {
      const std::shared_ptr<const MappedBinary> mapped = mapper_.map(machine, object, recordedAt, tasks_);
      const auto address = mapped->place(position, {});
      if (!address || !code::canDecode(mapped->binary()->runtime())) return std::optional<bool>();
      return std::optional(code::followsCall(mapped->binary()->runtime(), raw(*address) + 1));
    };
    // Early lookups work only for a single profile, because merging changes the location ids.
    if (symbolized_->paths.size() == 1)
      options.onGrowth = [&](const Profile& soFar, bool hasFramePointerChains) {
        if (!environment_.asRecorded) earlyCalls_.examineNew(soFar, hasFramePointerChains, mapper_, tasks_);
        early_.lookUpNew(soFar, mapper_, tasks_);
      };

    Profile profile = readProfile(path, options);
    dateOwnLines(profile, recordedAt);
    return profile;
  }

  void logKallsyms() {
    for (const ObjectId id : mappedBinaries_->objects.ids())
      if (const auto& mapped = mappedBinaries_->objects[id];
          mapped && mapped->object().kind == Object::Kind::Kernel && !mapped->binary()) {
        ObjectFindings& findings = symbolized_->objects[id];
        std::ranges::copy(mappedBinaries_->kallsyms->log(), std::back_inserter(findings.log));
        if (const auto& problem = mappedBinaries_->kallsyms->problem()) findings.problems.push_back(*problem);
      }
  }

  const RecordedFrames* recordedFramesOf(LocationId location) const {
    const RecordedFramesId id = symbolized_->profile.locations[location].recorded;
    return id != noId<RecordedFramesId> ? &symbolized_->profile.recordedFrames[id] : nullptr;
  }

  void listWanted() {
    const Profile& profile = symbolized_->profile;
    symbolized_->mappedBinaries = mappedBinaries_;
    resolutions_.growTo(profile.locations.size() - mappedBinaries_->derivedLocations.size());
    wanted_ = Table<ObjectId, std::vector<LocationId>>(profile.objects.size());
    for (const LocationId id : resolutions_.ids())
      if (const RecordedFrames* recorded = recordedFramesOf(id);
          recorded == nullptr || recorded->symbolOffset || !hasLines(*recorded))
        wanted_[profile.locations[id].object].push_back(id);
      else
        hasOwnLines_.insert(profile.locations[id].object);
  }

  std::shared_ptr<const MappedBinary> mapObject(ObjectId id) {
    const Profile& profile = symbolized_->profile;
    Object object = profile.objects[id];
    auto mapped = mapper_.map(profile.machine, object,
                              object.kind == Object::Kind::Jit ? firstRecorded_ : recorded_, tasks_);
    // An object keeps its inode while its build id is only that of the file which had the path when perf
    // ended.
    const bool isUnconfirmed =
        object.kind == Object::Kind::File && object.inode != 0 && !object.buildId.empty();
    if (!isUnconfirmed || mapped->found().isSystem || !samplesContradict(profile, id, *mapped)) return mapped;
    object.buildId = {};
    object.isDisplaced = true;
    return mapper_.map(profile.machine, object, recorded_, tasks_);
  }

  void mapAll() {
    const Profile& profile = symbolized_->profile;
    symbolized_->objects = Table<ObjectId, ObjectFindings>(profile.objects.size());
    mappedBinaries_->objects = Table<ObjectId, std::shared_ptr<const MappedBinary>>(profile.objects.size());
    mappedBinaries_->mappings = Table<ObjectId, std::vector<Mapping>>(profile.objects.size());
    for (const Mapping& mapping : profile.mappings)
      mappedBinaries_->mappings[mapping.object].push_back(mapping);
    const auto kernel = std::ranges::find(profile.objects, Object::Kind::Kernel, &Object::kind);
    mappedBinaries_->kallsyms =
        mapper_.kallsymsOf(profile.machine, kernel != profile.objects.end() ? kernel->buildId : BuildId());

    for (const ObjectId id : profile.objects.ids()) {
      throwIfStopped(environment_.job.stop);
      symbolized_->objects[id].isSystem = places::isSystemPath(profile.objects[id].path);
      if (wanted_[id].empty()) continue;
      const MappedBinary& mapped = *(mappedBinaries_->objects[id] = mapObject(id));
      symbolized_->objects[id] = {mapped.found().problems, {}, mapped.found().isSystem, mapped.found().log};
      if (mapped.binary() && mapped.binary()->hasIndex())
        symbolized_->objects[id].log.emplace_back("its index in the cache: taken");
      // Do not report a missing binary if it would only add inline chains to the profile's own lines.
      if (!mapped.binary() && std::ranges::all_of(wanted_[id], [&](LocationId location) {
            return recordedFramesOf(location) != nullptr && hasLines(*recordedFramesOf(location));
          }))
        symbolized_->objects[id].problems.clear();
      // The binary was read when the export was made, so it would give the remaining locations no line
      // either.
      if (!mapped.binary() && profile.isExport && hasOwnLines_.contains(id)) {
        symbolized_->objects[id].problems.clear();
        mappedBinaries_->objects[id] = nullptr;
      }
    }
  }

  void resolveAll() {
    std::vector<std::pair<size_t, ObjectId>> bySize;
    for (const ObjectId id : mappedBinaries_->objects.ids())
      if (const auto& mapped = mappedBinaries_->objects[id])
        bySize.emplace_back(mapped->binary() ? mapped->binary()->debug().bytes().size() : SIZE_MAX, id);
    // A blocked thread does no other work, so objects that may block go last: large binaries wait for their
    // sections to be inflated, and code without a binary waits for the kernel to generate kallsyms.
    std::ranges::sort(bySize);
    unopened_ = std::ranges::count_if(bySize, [](const auto& entry) { return entry.first != SIZE_MAX; });
    for (const auto& [size, id] : bySize) tasks_.add([this, id = id](unsigned) { resolveObject(id); });
  }

  std::optional<uint64_t> positionOf(LocationId id) const {
    const RecordedFrames* recorded = recordedFramesOf(id);
    if (recorded != nullptr && !recorded->hasPosition) return std::nullopt;
    return symbolized_->profile.locations[id].position;
  }

  /// The location's object must have been mapped.
  std::optional<ElfAddress> addressOf(LocationId id) const {
    const ObjectId object = symbolized_->profile.locations[id].object;
    const MappedBinary& mapped = *mappedBinaries_->objects[object];
    if (const RecordedFrames* recorded = recordedFramesOf(id);
        recorded != nullptr && recorded->symbolOffset && !recorded->frames.empty())
      if (const auto address = mapped.placeBySymbol(recorded->frames.back().function, *recorded->symbolOffset,
                                                    recorded->inPage))
        return address;
    const std::optional<uint64_t> position = positionOf(id);
    return position ? mapped.place(*position, mappedBinaries_->mappings[object]) : std::nullopt;
  }

  void resolveObject(ObjectId object) {
    const MappedBinary& mapped = *mappedBinaries_->objects[object];
    const Binary* binary = mapped.binary().get();
    const dwarf::DebugInfo* dwarf = binary != nullptr && !binary->hasIndex() ? binary->dwarf() : nullptr;
    if (binary != nullptr) --unopened_;
    std::map<size_t, std::vector<std::pair<ElfAddress, LocationId>>> groups;
    size_t placed = 0;
    for (const LocationId id : wanted_[object]) {
      if (early_.has(id)) continue;
      if (const std::optional<ElfAddress> address = addressOf(id)) {
        groups[dwarf != nullptr ? dwarf->groupOf(*address) : raw(*address) >> 18].emplace_back(*address, id);
        ++placed;
      } else {
        resolutions_[id] = mapped.resolveWithoutBinary(positionOf(id), *mappedBinaries_->kallsyms);
      }
    }
    resolved_ += wanted_[object].size() - placed;
    explainFirstAddress(object);
    for (auto& [group, addresses] : groups)
      tasks_.addFirst([this, binary, addresses = std::move(addresses)](unsigned thread) mutable {
        std::ranges::sort(addresses);
        for (const auto& [address, id] : addresses) {
          throwIfStopped(environment_.job.stop);
          resolutions_[id] = binary->resolve(address, thread);
        }
        const double part =
            static_cast<double>(resolved_ += addresses.size()) / static_cast<double>(resolutions_.size());
        environment_.job.report(unopened_ > 0 ? readingDebugData : "finding source lines",
                                readingPart + (1 - readingPart) * part);
      });
  }

  void explainFirstAddress(ObjectId object) {
    const MappedBinary& mapped = *mappedBinaries_->objects[object];
    const std::vector<Mapping>& mappings = mappedBinaries_->mappings[object];
    const uint64_t position = symbolized_->profile.locations[wanted_[object].front()].position;
    const auto mapping = std::ranges::find_if(
        mappings, [&](const Mapping& other) { return position - other.position < other.size; });
    if (mapping == mappings.end() || !mapped.binary()) return;
    Steps& steps = symbolized_->objects[object].arithmetic =
        stepsThrough(*mapping, mapped.object(), position);
    mapped.place(position, mappings, &steps);
  }

  /// Uses the frames recorded in the profile where they are more informative than the binary's result.
  void useRecordedFrames(LocationId location) {
    const RecordedFrames* recorded = recordedFramesOf(location);
    if (recorded == nullptr &&
        symbolized_->profile.objects[symbolized_->profile.locations[location].object].kind !=
            Object::Kind::Jit)
      return;
    Resolution& resolution = resolutions_[location];
    // A perf map's name may say where its function is. A jitdump knows better, since it has times.
    RecordedFrames fromName;
    if (resolution.reason == Reason::JitCode && recorded != nullptr) resolution.symbol = {};
    if (resolution.reason == Reason::JitCode && !resolution.symbol.empty())
      if (RecordedFrame frame = frameOfJitName(resolution.symbol); !frame.file.empty()) {
        symbolized_->profile.sources.try_emplace(frame.file, std::vector<SourceStamp>{{firstRecorded_}});
        fromName.frames = {std::move(frame)};
        recorded = &fromName;
        resolution.symbol = {};
      }
    if (recorded == nullptr || !resolution.frames.empty()) return;
    if (hasLines(*recorded)) resolution = {.address = resolution.address};
    if (!resolution.symbol.empty()) return;
    resolution.isRecorded = true;
    for (const RecordedFrame& frame : recorded->frames) {
      const CompiledFile* file = frame.file.empty() ? nullptr : described_.intern(CompiledFile{frame.file});
      const CompiledFunction function{frame.function, "", frame.functionLine != 0 ? file : nullptr,
                                      frame.functionLine};
      resolution.frames.push_back(
          {frame.function.empty() ? nullptr : described_.intern(function), file, frame.line});
    }
    if (hasLines(*recorded) &&
        (resolution.frames.front().line == 0 || resolution.frames.front().file == nullptr))
      resolution.reason = Reason::NoLine;
  }

  const Environment& environment_;
  BinaryMapper mapper_;
  std::shared_ptr<SymbolizedProfile> symbolized_ = std::make_shared<SymbolizedProfile>();
  std::shared_ptr<MappedBinaries> mappedBinaries_ = std::make_shared<MappedBinaries>();
  /// When the newest and the oldest of the profiles were last written.
  std::optional<FileTime> recorded_, firstRecorded_;
  /// The objects for which the profile supplies lines itself.
  std::set<ObjectId> hasOwnLines_;
  /// The locations that need their object's binary.
  Table<ObjectId, std::vector<LocationId>> wanted_;
  Resolutions resolutions_;
  std::atomic<size_t> unopened_ = 0, resolved_ = 0;
  CompiledFramePool described_;
  EarlyLookups early_{resolutions_};
  EarlyCalls earlyCalls_;
  // These members are last, so that their threads are joined before the members that they use are destroyed.
  /// For what `tasks_` need not wait for, such as rewriting the stacks while the frames are filled.
  Tasks background_{1, environment_.job.stop};
  Tasks tasks_;
};

}  // namespace

std::shared_ptr<const SymbolizedProfile> loadProfiles(const std::vector<std::filesystem::path>& paths,
                                                      bool keepTimes, const Environment& environment,
                                                      BinaryCache& binaryCache) {
  return Load(environment, binaryCache).run(paths, keepTimes);
}

std::shared_ptr<const SymbolizedProfile> placeSourcesAgain(const SymbolizedProfile& symbolized,
                                                           const Environment& environment,
                                                           BinaryCache& binaryCache) {
  return Load(environment, binaryCache).runAgain(symbolized);
}

}  // namespace heatline
