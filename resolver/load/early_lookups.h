#pragma once

#include <deque>
#include <vector>

#include "resolver/load/binary_mapper.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// Resolves locations while their profile is still being read, in the binaries that an earlier load has left
/// open. In a cold start the other cores are busy inflating, and it takes nothing. It belongs to the reading
/// thread.
class EarlyLookups {
public:
  /// Starts on the locations that have been added since the last call.
  void lookUpNew(const Profile& soFar, BinaryMapper& mapper, Tasks& tasks);
  /// Once the reading is over, any thread may ask.
  bool has(LocationId location) const {
    return indexOf(location) < taken_.size() && taken_[indexOf(location)];
  }
  /// The tasks have ended.
  void moveInto(Table<LocationId, Resolution>& resolutions);

private:
  struct Lookup {
    ElfAddress address;
    LocationId location;
    const Binary* binary;
    Resolution resolution;
  };

  std::vector<bool> taken_;
  std::deque<std::vector<Lookup>> batches_;
};

}  // namespace heatline
