#pragma once

#include <map>
#include <vector>

#include "resolver/load/binary_mapper.h"
#include "resolver/load/resolutions.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// Resolves locations while their profile is still being read, but only in binaries that are already open. On
/// a cold start it does nothing, as the other cores are busy inflating. Only the reading thread may use it.
class EarlyLookups {
public:
  explicit EarlyLookups(Resolutions& resolutions) : resolutions_(resolutions) {}

  /// Adds tasks that resolve the locations that are new since the last call.
  void lookUpNew(const Profile& soFar, BinaryMapper& mapper, Tasks& tasks);
  /// Drops the lookups in a binary that turned out not to be its object's. For that it waits for `tasks`.
  void keepThoseOf(const MappedBinaries& binaries, const Profile& profile, Tasks& tasks);
  /// Whether `location` is resolved by this class. Any thread may call this once the profile has been read.
  bool has(LocationId location) const {
    return indexOf(location) < taken_.size() && taken_[indexOf(location)];
  }

private:
  void lookUpChunk(const Profile& soFar, BinaryMapper& mapper, Tasks& tasks);

  Resolutions& resolutions_;
  std::vector<bool> taken_;
  std::map<ObjectId, const Binary*> binaries_;
};

}  // namespace heatline
