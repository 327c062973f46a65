#pragma once

#include <mutex>

#include "resolver/load/binary_mapper.h"
#include "resolver/load/recorded_calls.h"

namespace heatline {

/// Examines the recorded calls on another core while their profile is still being read. That is most of the
/// work of restoring frames.
class EarlyCalls {
public:
  /// Adds a task for the stacks that are new since the last call. Only the reading thread may call it.
  void examineNew(const Profile& soFar, bool hasFramePointerChains, BinaryMapper& mapper, Tasks& tasks);
  /// Ends the early work, and returns it with the final binaries added. The locations that it has not placed
  /// are left to the caller.
  std::unique_ptr<RecordedCalls> take(const MappedBinaries& binaries);

private:
  struct Call {
    StackId stack;
    LocationId caller, inner;
  };
  struct Batch {
    bool hasFramePointerChains;
    /// Null for an object whose code is never examined.
    Table<ObjectId, const MappedBinary*> binaries;
    std::vector<std::pair<LocationId, Location>> locations;
    std::vector<Call> calls;
  };
  void examineOldest(Tasks& tasks);
  void examine(const Batch& batch);

  uint32_t locationsSeen_ = 0, stacksSeen_ = 0;
  Table<ObjectId, const MappedBinary*> mapped_;
  std::mutex batchesMutex_;
  std::deque<Batch> batches_;
  /// There is one task at a time, since a second would only block its thread.
  bool isExamining_ = false;
  /// This mutex guards all that follows it.
  std::mutex mutex_;
  std::unique_ptr<RecordedCalls> calls_ = std::make_unique<RecordedCalls>();
  std::map<ObjectId, const MappedBinary*> binaries_;
};

}  // namespace heatline
