#include "resolver/profile/perf/replay/locator.h"

#include "resolver/profile/jit_names.h"

#include <algorithm>
#include <utility>

#include "resolver/profile/limits.h"
#include "resolver/profile/perf/records/limits.h"
#include "resolver/support/error.h"

namespace heatline::perf {
namespace {

Object kernelObject(BuildId buildId) {
  return {.kind = Object::Kind::Kernel, .path = std::string(kernelPath), .buildId = std::move(buildId)};
}

/// Takes two files, each with its generation. An inode or generation of 0 is not known.
bool isOtherFile(const std::pair<Object, uint64_t>& one, const std::pair<Object, uint64_t>& other) {
  const auto differ = [](uint64_t a, uint64_t b) { return a != 0 && b != 0 && a != b; };
  return differ(one.first.inode, other.first.inode) || differ(one.second, other.second);
}

}  // namespace

Locator::Locator(ProfileBuilder& builder, Metadata& metadata, const ReadOptions& options)
    : builder_(builder),
      metadata_(metadata),
      options_(options),
      unknown_(imageOf({.kind = Object::Kind::Unmapped, .path = "[unknown]"})),
      kernel_{.image = imageOf(kernelObject({}))} {}

Map Locator::mapOf(const Mmap& mmap, const Process& process) {
  if (mmap.isAnonymous() || jitCode_.replacesInjected(mmap.pid, mmap.path)) {
    const ImageId jit =
        imageOf({.kind = Object::Kind::Jit, .path = "[jit]", .pid = mmap.pid}, process.started);
    return {mmap.start, mmap.end, mmap.start, jit};
  }
  if (mmap.path == "[vdso]") {
    Object vdso{.kind = Object::Kind::Vdso, .path = "[vdso]", .buildId = mmap.buildId};
    // A 32-bit process has a different vDSO under the same name. perf lists its build id as [vdso32].
    const auto compatible = metadata_.buildIds.find("[vdso32]");
    if (mmap.end <= UINT32_MAX && compatible != metadata_.buildIds.end()) vdso.buildId = compatible->second;
    // Ignore the mmap offset, which old kernels set to the address.
    return {mmap.start, mmap.end, 0, imageOf(std::move(vdso))};
  }
  jitCode_.noteMapping(mmap.pid, mmap.path);
  return {mmap.start, mmap.end, mmap.offset, fileOf(mmap)};
}

ImageId Locator::fileOf(const Mmap& mmap) {
  // `perf inject --jit` makes up the generation of the files that it writes.
  const uint64_t generation = isInjectedCode(mmap.path) ? 0 : mmap.generation;
  // Short processes map the same few files thousands of times.
  if (const auto last = mmap.isDeleted ? lastAtPath_.end() : lastAtPath_.find(mmap.path);
      last != lastAtPath_.end())
    if (const auto& [object, number] = *images_[last->second].key;
        object.inode == mmap.inode && object.buildId == mmap.buildId && number == generation)
      return last->second;
  const ImageId file = imageOf({.path = std::string(mmap.path),
                                .buildId = mmap.buildId,
                                .inode = mmap.inode,
                                .isDisplaced = mmap.isDeleted && mmap.buildId.empty()},
                               generation);
  if (!mmap.isDeleted) lastAtPath_[std::string(mmap.path)] = file;
  return file;
}

void Locator::addKernelMap(const Mmap& mmap) {
  Machine& machine = metadata_.machine;
  --kernelVersion_;
  if (mmap.path.starts_with(kernelPath)) {
    // The path ends in a symbol name, and the offset is its address. Old perf starts the map far below it.
    machine.kernelSymbol = mmap.path.substr(kernelPath.size());
    machine.kernelSymbolAddress = RuntimeAddress{mmap.offset};
    const uint64_t start = std::clamp(mmap.offset, mmap.start, mmap.end);
    kernel_ = {start, mmap.end, start, imageOf(kernelObject(mmap.buildId))};
  } else if (mmap.path == "__entry_SYSCALL_64_trampoline") {
    if (machine.architecture != "x86_64") return;
    machine.hasTrampolineMaps = true;
    kernelParts_.insert({mmap.start, mmap.end, mmap.offset, kernel_.image});
  } else if (isModulePath(mmap.path) && mmap.start != 0) {  // 0 is a hidden address
    // Old perf versions extend the last module to the end of memory, even if the kernel lies above it.
    const uint64_t end = mmap.start < kernel_.start ? std::min(mmap.end, kernel_.start) : mmap.end;
    const ImageId module = imageOf({.kind = Object::Kind::Module,
                                    .path = std::string(mmap.path),
                                    .buildId = mmap.buildId,
                                    .start = RuntimeAddress{mmap.start}});
    kernelParts_.insert({mmap.start, end, 0, module});
  }
}

LocationId Locator::unmapped(uint64_t address) {
  const LocationId id =
      builder_.location({.object = objectOf(kernelPid, {.image = unknown_}), .position = address});
  if (indexOf(id) >= areUnmapped_.size()) areUnmapped_.resize(indexOf(id) + 1);
  areUnmapped_[indexOf(id)] = true;
  return id;
}

LocationId Locator::remember(CacheEntry& entry, const CacheEntry& found) {
  if (found.location == noId<LocationId>) return found.location;  // something may yet be mapped there
  entry = found;
  if (++misses_ > cache_.size() && cache_.size() < largestCache) cache_.assign(cache_.size() * 8, {});
  return found.location;
}

void Locator::finish(const std::vector<const Process*>& processes, uint64_t end) {
  for (const Image& image : images_) {
    if (image.id == noId<ObjectId>) continue;
    Object& object = builder_.profile().objects[image.id];
    const auto& [mapped, number] = *image.key;
    if (object.kind == Object::Kind::Jit && end > number)
      object.processAge = std::max(object.processAge.value_or(0), end - number);
    // perf read the build id from the last file that had the path, which can be known only now.
    const auto last = image.isUnconfirmed ? lastAtPath_.find(mapped.path) : lastAtPath_.end();
    if (last != lastAtPath_.end() && isOtherFile(*image.key, *images_[last->second].key)) {
      object.buildId = {};
      object.isDisplaced = true;
    }
  }
  builder_.profile().problems = std::move(jitCode_.problems);
  report(kernelPid, kernel_);
  for (const auto& [limit, map] : kernelParts_.maps()) report(kernelPid, map);
  size_t budget = limits::perfLiveMaps;
  for (const Process* process : processes) {
    if (!process->sampled || process->space->maps().size() > budget) continue;
    budget -= process->space->maps().size();
    for (const auto& [limit, map] : process->space->maps()) report(process->pid, map);
  }
  builder_.profile().mappings.assign(mappings_.begin(), mappings_.end());
}

ImageId Locator::imageOf(Object object, uint64_t number) {
  const auto [entry, isNew] = imageIds_.try_emplace({std::move(object), number});
  if (!isNew) return entry->second;
  constexpr size_t builtIn = 2;  // unknown_ and the kernel
  if (images_.size() == limits::objects + builtIn)
    throw Error("the recording maps more than {} binaries, which is the limit", limits::objects);
  return entry->second = images_.add({&entry->first});
}

void Locator::identify(Image& image, int32_t pid, Object& object) const {
  const auto listed =
      metadata_.buildIds.find(object.path + std::string(object.isDisplaced ? deletedMark : ""));
  if (listed != metadata_.buildIds.end()) object.buildId = listed->second;
  if (object.inode == 0) return;
  const auto generation = static_cast<uint32_t>(image.key->second);
  const std::optional<BuildId> own =
      options_.identifyFile ? options_.identifyFile(metadata_.machine, {object.path, pid, object.inode,
                                                                        generation, object.buildId})
                            : std::nullopt;
  image.isUnconfirmed = !own && !object.buildId.empty();
  if (!own) {
    object.generation = generation;
    return;
  }
  object.buildId = *own;
  object.isDisplaced = own->empty();
  // Files of one build are one object.
  if (!own->empty()) object.inode = 0;
}

ObjectId Locator::objectOf(int32_t pid, const Map& map) {
  Image& image = images_[map.image];
  if (image.id != noId<ObjectId>) return image.id;

  // The build id is looked up on first use, because a pipe sends it after the mmap record.
  Object object = image.key->first;
  if (object.buildId.empty()) identify(image, pid, object);
  const size_t known = builder_.profile().objects.size();
  image.id = builder_.object(object);
  if (indexOf(image.id) == known && options_.onObject)
    options_.onObject(metadata_.machine, object,
                      {pid, RuntimeAddress{map.start}, map.end - map.start, image.id, map.position});
  return image.id;
}

LocationId Locator::find(int32_t pid, const AddressSpace& space, uint64_t address) {
  const Map* map = space.find(address);
  if (!map) return noId<LocationId>;
  const ObjectId object = objectOf(pid, *map);
  report(pid, *map);
  return builder_.location({.object = object, .position = address - map->start + map->position});
}

LocationId Locator::findInProcess(const Process& process, uint64_t address) {
  const LocationId location = find(process.pid, *process.space, address);
  return location == noId<LocationId> && process.beforeExec ? find(process.pid, *process.beforeExec, address)
                                                            : location;
}

LocationId Locator::withJitFrames(LocationId id, int32_t pid, uint64_t address) {
  Location location = builder_.profile().locations[id];
  if (builder_.profile().objects[location.object].kind != Object::Kind::Jit) return id;
  location.recorded = jitCode_.framesAt(pid, address, monotonicTime_, builder_);
  return builder_.location(location);
}

LocationId Locator::findInKernel(uint64_t address) {
  if (const auto generated = kernelSymbols_.locate(address, builder_)) return *generated;
  const LocationId inPart = find(kernelPid, kernelParts_, address);
  if (inPart != noId<LocationId>) return inPart;
  return builder_.location({.object = objectOf(kernelPid, kernel_), .position = address});
}

void Locator::report(int32_t pid, const Map& map) {
  const Mapping mapping{pid, RuntimeAddress{map.start}, map.end - map.start, images_[map.image].id,
                        map.position};
  if (mapping.object == noId<ObjectId> || mapping.size == 0 ||
      std::exchange(images_[map.image].lastReported, mapping) == mapping)
    return;
  if (mappings_.size() < limits::perfReportedMappings) mappings_.insert(mapping);
}

}  // namespace heatline::perf
