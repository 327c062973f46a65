#pragma once

#include <cstdint>
#include <map>

namespace heatline::perf {

/// Something that was mapped. It becomes one of the profile's objects once a frame is in it.
enum class ImageId : uint32_t {};

struct Map {
  uint64_t start = 0;
  uint64_t end = 0;
  /// The position of `start`, in the terms of the image's kind of object.
  uint64_t position = 0;
  ImageId image{};
};

/// The executable memory of a process, or of the kernel, at one time.
class AddressSpace {
public:
  /// perf records no munmap: memory is known to be gone when something else is mapped over it.
  void insert(const Map& map);
  void erase(uint64_t start, uint64_t end);

  const Map* find(uint64_t address) const;
  bool overlaps(uint64_t start, uint64_t end) const;
  /// Whether `map` is a grown form of all that it overlaps, so that no mapped address would change its
  /// meaning.
  bool isExtendedBy(const Map& map) const;

  /// By their ends.
  const std::map<uint64_t, Map>& maps() const { return maps_; }

private:
  std::map<uint64_t, Map> maps_;
};

}  // namespace heatline::perf
