#pragma once

#include <map>
#include <set>
#include <vector>

#include "resolver/profile/builder.h"
#include "resolver/profile/perf/records/metadata.h"
#include "resolver/profile/perf/records/mmap.h"
#include "resolver/profile/perf/replay/jit_code.h"
#include "resolver/profile/perf/replay/kernel_symbols.h"
#include "resolver/profile/perf/replay/processes.h"
#include "resolver/profile/read.h"
#include "resolver/support/hash.h"
#include "resolver/support/prefetch.h"
#include "resolver/support/words.h"

namespace heatline::perf {

/// Turns runtime addresses into the profile's locations, and what was mapped into its objects and mappings.
class Locator {
public:
  Locator(ProfileBuilder& builder, Metadata& metadata, const ReadOptions& options);

  /// The map that a user's executable mmap makes.
  Map mapOf(const Mmap& mmap, const Process& process);
  void addKernelMap(const Mmap& mmap);
  /// Returns false for a damaged record.
  bool applyKernelSymbol(const Record& record) {
    --kernelVersion_;
    return kernelSymbols_.apply(record);
  }

  /// Sets the time of the next addresses, if it is known by CLOCK_MONOTONIC.
  void setMonotonicTime(std::optional<uint64_t> time) { monotonicTime_ = time; }

  /// noId where nothing is mapped.
  [[gnu::always_inline]] LocationId inProcess(const Process& process, uint64_t address) {
    const LocationId location =
        cached(process.pid, process.version, address, [&] { return findInProcess(process, address); });
    return jitCode_.hasDump(process.pid) && location != noId<LocationId>
               ? withJitFrames(location, process.pid, address)
               : location;
  }
  void prefetch(Mode mode, int32_t pid, uint64_t address) {
    heatline::prefetch(&entryFor(mode == Mode::Kernel ? kernelPid : pid, address));
  }
  LocationId inKernel(uint64_t address) {
    return cached(kernelPid, kernelVersion_, address, [&] { return findInKernel(address); });
  }
  LocationId unmapped(uint64_t address);
  bool isUnmapped(LocationId id) const {
    return indexOf(id) < areUnmapped_.size() && areUnmapped_[indexOf(id)];
  }
  [[gnu::always_inline]] LocationId locate(Mode mode, const Process& process, uint64_t address) {
    if (mode == Mode::Kernel) return inKernel(address);
    const LocationId location = mode == Mode::User ? inProcess(process, address) : noId<LocationId>;
    return location == noId<LocationId> ? unmapped(address) : location;
  }

  /// Adds the mappings to the profile: those that frames were in, and their objects' others in `processes`.
  /// `end` is the time of the last record, or 0.
  void finish(const std::vector<const Process*>& processes, uint64_t end);

private:
  /// The number is a file's generation, or the time at which the process of JIT code started.
  using ImageKey = std::pair<Object, uint64_t>;
  struct Image {
    const ImageKey* key;
    /// Whether nothing shows that the build id which perf listed for its path is its own.
    bool isUnconfirmed = false;
    ObjectId id = noId<ObjectId>;
    Mapping lastReported;
  };
  struct CacheEntry {
    uint64_t address = 0;
    uint32_t version = 0;
    LocationId location{};
  };
  /// Powers of two. It starts small, since clearing the largest takes longer than reading a small profile.
  static constexpr size_t smallestCache = 1 << 8, largestCache = 1 << 17;

  static constexpr int32_t kernelPid = -1;

  CacheEntry& entryFor(int32_t pid, uint64_t address) {
    // This runs twice for each frame of each sample, so it mixes less than hashWords does.
    return cache_[(address ^ pack(pid, 0)) * 0x9e3779b97f4a7c15 >> 40 & (cache_.size() - 1)];
  }

  template <class Find>
  [[gnu::always_inline]] LocationId cached(int32_t pid, uint32_t version, uint64_t address, Find find) {
    CacheEntry& entry = entryFor(pid, address);
    return entry.address == address && entry.version == version ? entry.location
                                                                : remember(entry, {address, version, find()});
  }
  LocationId remember(CacheEntry& entry, const CacheEntry& found);

  ImageId imageOf(Object object, uint64_t number = 0);
  ImageId fileOf(const Mmap& mmap);
  ObjectId objectOf(int32_t pid, const Map& map);
  /// Gives a file its build id, if the recording or this machine shows what that is.
  void identify(Image& image, int32_t pid, Object& object) const;
  LocationId find(int32_t pid, const AddressSpace& space, uint64_t address);
  LocationId findInProcess(const Process& process, uint64_t address);
  LocationId withJitFrames(LocationId location, int32_t pid, uint64_t address);
  LocationId findInKernel(uint64_t address);
  void report(int32_t pid, const Map& map);

  ProfileBuilder& builder_;
  Metadata& metadata_;
  const ReadOptions& options_;
  std::map<ImageKey, ImageId> imageIds_;
  /// The file that was last mapped from each path.
  text::TextMap<ImageId> lastAtPath_;
  Table<ImageId, Image> images_;
  ImageId unknown_;
  /// All of the kernel that is not in `kernelParts_`, which are modules and trampolines.
  Map kernel_;
  AddressSpace kernelParts_;
  KernelSymbols kernelSymbols_;
  JitCode jitCode_;
  std::optional<uint64_t> monotonicTime_;
  /// Counts down, while those of processes count up.
  uint32_t kernelVersion_ = UINT32_MAX;
  std::vector<CacheEntry> cache_{smallestCache};
  size_t misses_ = 0;
  std::vector<bool> areUnmapped_;
  std::set<Mapping> mappings_;
};

}  // namespace heatline::perf
