#include "resolver/load/load.h"

#include <atomic>

#include "resolver/load/binder.h"
#include "resolver/load/early_lookups.h"
#include "resolver/load/frames_builder.h"
#include "resolver/profile/merge.h"
#include "resolver/profile/read.h"
#include "resolver/search/places.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// The part of a load's progress that reading stands for.
constexpr double readingPart = 0.4;
constexpr const char* readingDebugData = "reading debug information";

std::optional<FileTime> lastWritten(const std::filesystem::path& profile) {
  const auto identity = profile != "-" ? profileIdentity(profile) : std::nullopt;
  return identity ? std::optional(identity->modified) : std::nullopt;
}

/// Where a profile does not say which text its own lines count in, it is the text of the time it was written.
void dateOwnLines(Profile& profile, std::optional<FileTime> recorded) {
  for (const Description& description : profile.descriptions)
    for (const RecordedFrame& frame : description.frames)
      if (!frame.file.empty() && !profile.sources.contains(frame.file))
        profile.sources[frame.file] = {{recorded}};
}

bool hasLines(const Description& description) {
  return std::ranges::any_of(
      description.frames, [](const RecordedFrame& frame) { return frame.line != 0 && !frame.file.empty(); });
}

/// One load. Binaries are found and inflated while the profile is still being read.
class Load {
public:
  Load(const Environment& environment, Library& library)
      : environment_(environment),
        binder_(environment, library),
        tasks_(library.threads(), environment.job.stop) {}

  std::shared_ptr<const Recording> run(const std::vector<std::filesystem::path>& paths, bool keepTimes) {
    recording_->paths = paths;
    std::vector<Profile> parts;
    parts.reserve(paths.size());
    tasks_.spareOneCore(true);
    for (const std::filesystem::path& path : paths) parts.push_back(read(path, keepTimes));
    tasks_.spareOneCore(false);
    Profile& profile = recording_->profile = parts.size() == 1 ? std::move(parts.front()) : merge(parts);
    if (profile.events.empty()) profile.events.add({"none", "count"});

    environment_.job.report(readingDebugData, readingPart);
    tasks_.add([&](unsigned) { recording_->tree = StackTree(profile); });
    listWanted();
    bindAll();
    resolveAndPlace();
    logKallsyms();
    return recording_;
  }

  std::shared_ptr<const Recording> runAgain(const Recording& old) {
    *recording_ = {old.paths, old.profile, {}, old.tree, old.objects};
    *bindings_ = *old.bindings;
    listWanted();
    resolveAndPlace();
    return recording_;
  }

private:
  void resolveAndPlace() {
    resolveAll();
    tasks_.wait();
    early_.moveInto(resolutions_);
    for (const auto& binding : bindings_->objects)
      if (binding && binding->binary()) binding->binary()->checkIntact();
    for (const LocationId id : recording_->profile.locations.ids()) useDescription(id);
    fillFrames(*recording_, resolutions_, environment_, tasks_);
  }

  Profile read(const std::filesystem::path& path, bool keepTimes) {
    const std::optional<FileTime> recorded = lastWritten(path);
    recorded_ = std::max(recorded_, recorded);
    const std::string step = "reading " + path.filename().string();
    environment_.job.report(step, 0);

    ReadOptions options{.keepTimes = keepTimes, .stop = environment_.job.stop};
    options.onProgress = [&](double done) { environment_.job.report(step, done * readingPart); };
    options.onObject = [&](const Machine& machine, const Object& object) {
      tasks_.addFirst([=, this](unsigned) { binder_.bind(machine, object, recorded, tasks_); });
    };
    options.unwindRule = [&](const Machine& machine, const Object& object, uint64_t position) {
      const std::shared_ptr<const Binding> binding = binder_.bind(machine, object, recorded, tasks_);
      const auto address = binding->place(position, {});
      return address ? binding->binary()->unwindRule(*address) : std::nullopt;
    };
    // Merging gives locations other ids.
    if (recording_->paths.size() == 1)
      options.onGrowth = [&](const Profile& soFar) { early_.lookUpNew(soFar, binder_, tasks_); };

    Profile profile = readProfile(path, options);
    dateOwnLines(profile, recorded);
    return profile;
  }

  void logKallsyms() {
    for (const ObjectId id : bindings_->objects.ids())
      if (const auto& binding = bindings_->objects[id];
          binding && binding->object().kind == Object::Kind::Kernel && !binding->binary()) {
        ObjectFindings& findings = recording_->objects[id];
        std::ranges::copy(bindings_->kallsyms->log(), std::back_inserter(findings.log));
        if (const auto& problem = bindings_->kallsyms->problem()) findings.problems.push_back(*problem);
      }
  }

  const Description* descriptionOf(LocationId location) const {
    const DescriptionId id = recording_->profile.locations[location].description;
    return id != noId<DescriptionId> ? &recording_->profile.descriptions[id] : nullptr;
  }

  void listWanted() {
    const Profile& profile = recording_->profile;
    recording_->bindings = bindings_;
    resolutions_ = Table<LocationId, Resolution>(profile.locations.size());
    wanted_ = Table<ObjectId, std::vector<LocationId>>(profile.objects.size());
    for (const LocationId id : profile.locations.ids())
      if (const Description* description = descriptionOf(id);
          description == nullptr || description->symbolOffset || !hasLines(*description))
        wanted_[profile.locations[id].object].push_back(id);
  }

  void bindAll() {
    const Profile& profile = recording_->profile;
    recording_->objects = Table<ObjectId, ObjectFindings>(profile.objects.size());
    bindings_->objects = Table<ObjectId, std::shared_ptr<const Binding>>(profile.objects.size());
    bindings_->mappings = Table<ObjectId, std::vector<Mapping>>(profile.objects.size());
    for (const Mapping& mapping : profile.mappings) bindings_->mappings[mapping.object].push_back(mapping);
    const auto kernel = std::ranges::find(profile.objects, Object::Kind::Kernel, &Object::kind);
    bindings_->kallsyms =
        binder_.kallsymsOf(profile.machine, kernel != profile.objects.end() ? kernel->buildId : BuildId());

    for (const ObjectId id : profile.objects.ids()) {
      throwIfStopped(environment_.job.stop);
      recording_->objects[id].isSystem = places::isSystemPath(profile.objects[id].path);
      if (wanted_[id].empty()) continue;
      const Binding& binding =
          *(bindings_->objects[id] = binder_.bind(profile.machine, profile.objects[id], recorded_, tasks_));
      recording_->objects[id] = {binding.found().problems, {}, binding.found().isSystem, binding.found().log};
      // A binary that would only add inline chains to the profile's own lines is not missed.
      if (!binding.binary() && std::ranges::all_of(wanted_[id], [&](LocationId location) {
            return descriptionOf(location) != nullptr && hasLines(*descriptionOf(location));
          }))
        recording_->objects[id].problems.clear();
    }
  }

  void resolveAll() {
    std::vector<std::pair<size_t, ObjectId>> bySize;
    for (const ObjectId id : bindings_->objects.ids())
      if (const auto& binding = bindings_->objects[id])
        bySize.emplace_back(binding->binary() ? binding->binary()->debug().bytes().size() : SIZE_MAX,
                            id);  // A thread that waits does nothing else. So those go last that may have to:
                                  // large binaries, for their
    // sections to be inflated, and code without a binary, for the kernel to write its list of names.
    std::ranges::sort(bySize);
    unopened_ = std::ranges::count_if(bySize, [](const auto& entry) { return entry.first != SIZE_MAX; });
    for (const auto& [size, id] : bySize) tasks_.add([this, id = id](unsigned) { resolveObject(id); });
  }

  void resolveObject(ObjectId object) {
    const Binding& binding = *bindings_->objects[object];
    const Binary* binary = binding.binary().get();
    const dwarf::DebugInfo* dwarf = binary != nullptr ? binary->dwarf() : nullptr;
    if (binary != nullptr) --unopened_;
    std::map<size_t, std::vector<std::pair<ElfAddress, LocationId>>> byUnit;
    size_t placed = 0;
    for (const LocationId id : wanted_[object]) {
      if (early_.has(id)) continue;
      const Description* description = descriptionOf(id);
      std::optional<uint64_t> position;
      if (description == nullptr || description->hasPosition)
        position = recording_->profile.locations[id].position;
      std::optional<ElfAddress> address;
      if (description != nullptr && description->symbolOffset && !description->frames.empty())
        address = binding.placeBySymbol(description->frames.back().function, *description->symbolOffset,
                                        description->inPage);
      if (!address && position) address = binding.place(*position, bindings_->mappings[object]);
      if (address) {
        byUnit[dwarf != nullptr ? dwarf->unitAt(*address) : 0].emplace_back(*address, id);
        ++placed;
      } else {
        resolutions_[id] = binding.resolveWithoutBinary(position, *bindings_->kallsyms);
      }
    }
    resolved_ += wanted_[object].size() - placed;
    explainFirstAddress(object);
    for (auto& [unit, addresses] : byUnit)
      tasks_.addFirst([this, binary, addresses = std::move(addresses)](unsigned thread) {
        for (const auto& [address, id] : addresses) resolutions_[id] = binary->resolve(address, thread);
        const double part =
            static_cast<double>(resolved_ += addresses.size()) / static_cast<double>(resolutions_.size());
        environment_.job.report(unopened_ > 0 ? readingDebugData : "finding source lines",
                                readingPart + (1 - readingPart) * part);
      });
  }

  void explainFirstAddress(ObjectId object) {
    const Binding& binding = *bindings_->objects[object];
    const std::vector<Mapping>& mappings = bindings_->mappings[object];
    const uint64_t position = recording_->profile.locations[wanted_[object].front()].position;
    const auto mapping = std::ranges::find_if(
        mappings, [&](const Mapping& other) { return position - other.position < other.size; });
    if (mapping == mappings.end() || !binding.binary()) return;
    Steps& steps = recording_->objects[object].arithmetic =
        stepsThrough(*mapping, binding.object(), position);
    binding.place(position, mappings, &steps);
  }

  /// Takes the profile's own frames where they say more than the binary did.
  void useDescription(LocationId location) {
    const Description* description = descriptionOf(location);
    Resolution& resolution = resolutions_[location];
    if (description == nullptr || !resolution.frames.empty()) return;
    if (hasLines(*description)) resolution = {.address = resolution.address};
    if (!resolution.symbol.empty()) return;
    resolution.isRecorded = true;
    for (const RecordedFrame& frame : description->frames) {
      const dwarf::SourceFile* file =
          frame.file.empty() ? nullptr : described_.intern(dwarf::SourceFile{frame.file});
      const dwarf::SourceFunction function{frame.function, "", frame.functionLine != 0 ? file : nullptr,
                                           frame.functionLine};
      resolution.frames.push_back(
          {frame.function.empty() ? nullptr : described_.intern(function), file, frame.line});
    }
    if (hasLines(*description) &&
        (resolution.frames.front().line == 0 || resolution.frames.front().file == nullptr))
      resolution.reason = Reason::NoLine;
  }

  const Environment& environment_;
  Binder binder_;
  std::shared_ptr<Recording> recording_ = std::make_shared<Recording>();
  std::shared_ptr<Bindings> bindings_ = std::make_shared<Bindings>();
  std::optional<FileTime> recorded_;
  /// The locations that need their object's binary.
  Table<ObjectId, std::vector<LocationId>> wanted_;
  Table<LocationId, Resolution> resolutions_;
  std::atomic<size_t> unopened_ = 0, resolved_ = 0;
  dwarf::SourcePool described_;
  EarlyLookups early_;
  // Last, so that its threads end before what they use.
  Tasks tasks_;
};

}  // namespace

std::shared_ptr<const Recording> loadRecording(const std::vector<std::filesystem::path>& paths,
                                               bool keepTimes, const Environment& environment,
                                               Library& library) {
  return Load(environment, library).run(paths, keepTimes);
}

std::shared_ptr<const Recording> placeRecordingAgain(const Recording& recording,
                                                     const Environment& environment, Library& library) {
  return Load(environment, library).runAgain(recording);
}

}  // namespace heatline
