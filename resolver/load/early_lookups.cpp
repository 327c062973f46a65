#include "resolver/load/early_lookups.h"

#include <algorithm>
#include <map>

namespace heatline {

void EarlyLookups::lookUpNew(const Profile& soFar, BinaryMapper& mapper, Tasks& tasks) {
  std::map<ObjectId, const MappedBinary*> mappedBinaries;
  std::vector<Lookup>& batch = batches_.emplace_back();
  while (taken_.size() < soFar.locations.size()) {
    const LocationId id{static_cast<uint32_t>(taken_.size())};
    const Location& location = soFar.locations[id];
    const auto [entry, isNew] = mappedBinaries.try_emplace(location.object);
    if (const Object& object = soFar.objects[location.object]; isNew && object.kind == Object::Kind::File)
      entry->second = mapper.ifMapped(object);
    const Binary* binary = entry->second != nullptr ? entry->second->binary().get() : nullptr;
    const auto address =
        binary != nullptr && binary->isOpen() ? entry->second->place(location.position, {}) : std::nullopt;
    if (address) batch.push_back({*address, id, binaries_[location.object] = binary});
    taken_.push_back(address.has_value());
  }
  tasks.add([&batch](unsigned thread) {
    std::ranges::sort(batch, {}, &Lookup::address);
    for (Lookup& lookup : batch) lookup.resolution = lookup.binary->resolve(lookup.address, thread);
  });
}

void EarlyLookups::keepThoseOf(const MappedBinaries& binaries, const Profile& profile) {
  for (size_t index = 0; index < taken_.size(); ++index) {
    const ObjectId object = profile.locations[LocationId{static_cast<uint32_t>(index)}].object;
    if (taken_[index] && binaries.objects[object]->binary().get() != binaries_[object]) taken_[index] = false;
  }
}

void EarlyLookups::moveInto(Table<LocationId, Resolution>& resolutions) {
  for (std::vector<Lookup>& batch : batches_)
    for (Lookup& lookup : batch)
      if (has(lookup.location)) resolutions[lookup.location] = std::move(lookup.resolution);
  batches_.clear();
}

}  // namespace heatline
