#pragma once

#include <cstdint>
#include <map>

namespace heatline::perf {

/// Identifies a mapped file or memory region. It becomes a profile Object once a frame falls in it.
enum class ImageId : uint32_t {};

struct Map {
  uint64_t start = 0;
  uint64_t end = 0;
  /// The position of `start` in the image, as Object::Kind defines positions.
  uint64_t position = 0;
  ImageId image{};
};

/// The executable memory of a process, or of the kernel, at one time.
class AddressSpace {
public:
  /// Replaces whatever `map` overlaps. perf records no munmap, so an overlap is the only sign of one.
  void insert(const Map& map);
  void erase(uint64_t start, uint64_t end);

  const Map* find(uint64_t address) const;
  bool overlaps(uint64_t start, uint64_t end) const;
  /// Whether `map` only extends the maps that it overlaps, so that every mapped address resolves as before.
  bool isExtendedBy(const Map& map) const;

  /// The maps, keyed by their end address.
  const std::map<uint64_t, Map>& maps() const { return maps_; }

private:
  std::map<uint64_t, Map> maps_;
};

}  // namespace heatline::perf
