#include "resolver/load/early_lookups.h"

#include <algorithm>

namespace heatline {

void EarlyLookups::lookUpNew(const Profile& soFar, BinaryMapper& mapper, Tasks& tasks) {
  resolutions_.growTo(soFar.locations.size());
  while (taken_.size() + Resolutions::chunkSize <= soFar.locations.size()) lookUpChunk(soFar, mapper, tasks);
}

void EarlyLookups::lookUpChunk(const Profile& soFar, BinaryMapper& mapper, Tasks& tasks) {
  struct Lookup {
    ElfAddress address;
    LocationId location;
    const Binary* binary;
  };
  std::vector<Lookup> lookups;
  std::map<ObjectId, const MappedBinary*> mappedBinaries;
  for (uint32_t left = Resolutions::chunkSize; left > 0; --left) {
    const LocationId id{static_cast<uint32_t>(taken_.size())};
    const Location& location = soFar.locations[id];
    const auto [entry, isNew] = mappedBinaries.try_emplace(location.object);
    if (const Object& object = soFar.objects[location.object]; isNew && object.kind == Object::Kind::File)
      entry->second = mapper.ifMapped(object);
    const Binary* binary = entry->second != nullptr ? entry->second->binary().get() : nullptr;
    const auto address =
        binary != nullptr && binary->isOpen() ? entry->second->place(location.position, {}) : std::nullopt;
    if (address) lookups.push_back({*address, id, binaries_[location.object] = binary});
    taken_.push_back(address.has_value());
  }
  if (lookups.empty()) return;
  const Resolutions::Chunk& chunk = resolutions_.chunkOf(lookups.front().location);
  tasks.add([&chunk, lookups = std::move(lookups)](unsigned thread) mutable {
    std::ranges::sort(lookups, {}, &Lookup::address);
    for (auto lookup = lookups.begin(); lookup != lookups.end(); ++lookup) {
      if (lookups.end() - lookup > 2) lookup[2].binary->prefetch(lookup[2].address);
      chunk[lookup->location] = lookup->binary->resolve(lookup->address, thread);
    }
  });
}

void EarlyLookups::keepThoseOf(const MappedBinaries& binaries, const Profile& profile, Tasks& tasks) {
  std::erase_if(binaries_, [&](const auto& used) {
    return binaries.objects[used.first]->binary().get() == used.second;
  });
  if (binaries_.empty()) return;
  // A late lookup would write over the right resolution.
  tasks.wait();
  for (uint32_t index = 0; index < taken_.size(); ++index)
    if (binaries_.contains(profile.locations[LocationId{index}].object)) taken_[index] = false;
}

}  // namespace heatline
