#include "resolver/profile/perf/replay/address_space.h"

namespace heatline::perf {

void AddressSpace::insert(const Map& map) {
  if (map.start >= map.end) return;
  erase(map.start, map.end);
  maps_.emplace(map.end, map);
}

void AddressSpace::erase(uint64_t start, uint64_t end) {
  if (start >= end) return;
  for (auto entry = maps_.upper_bound(start); entry != maps_.end() && entry->second.start < end;) {
    Map& map = entry->second;
    if (map.start < start) maps_.emplace(start, Map{map.start, start, map.position, map.image});
    if (map.end > end) {
      map.position += end - map.start;
      map.start = end;
      return;
    }
    entry = maps_.erase(entry);
  }
}

const Map* AddressSpace::find(uint64_t address) const {
  const auto entry = maps_.upper_bound(address);
  return entry != maps_.end() && entry->second.start <= address ? &entry->second : nullptr;
}

bool AddressSpace::overlaps(uint64_t start, uint64_t end) const {
  const auto entry = maps_.upper_bound(start);
  return entry != maps_.end() && entry->second.start < end;
}

bool AddressSpace::isExtendedBy(const Map& map) const {
  for (auto entry = maps_.upper_bound(map.start); entry != maps_.end() && entry->second.start < map.end;
       ++entry)
    if (const Map& old = entry->second; old.image != map.image || old.start < map.start ||
                                        old.end > map.end ||
                                        old.position - old.start != map.position - map.start)
      return false;
  return true;
}

}  // namespace heatline::perf
