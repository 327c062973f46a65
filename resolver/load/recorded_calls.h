#pragma once

#include <tsl/robin_map.h>

#include <deque>

#include "resolver/load/call_graph.h"

namespace heatline {

/// Tells what lies between each recorded call and the next recorded frame inside it. It can learn a profile's
/// binaries and locations bit by bit, and its answers are the same. Only one thread at a time may use it.
class RecordedCalls {
public:
  /// A call that does not plainly lead to the next frame.
  struct Detour {
    const CallSite* call;
    const CallGraph::Gap* gap;
    /// Where the user of this class keeps the locations that it made for the detour.
    uint32_t first = UINT32_MAX, count = 0;
  };

  RecordedCalls() { detours_.max_load_factor(0.8F); }

  const CodeBodies& code() const { return code_; }

  /// These two forget the detours that the news could change. An object's binary must not change.
  void addBinary(ObjectId object, const MappedBinary& mapped);
  void setFramePointerChains(bool arePossible);

  bool isPlaced(LocationId location) const {
    return indexOf(location) < known_.size() && known_[indexOf(location)].isPlaced;
  }
  void place(LocationId location, ObjectId object, std::optional<ElfAddress> address);

  const CodeAddress& codeOf(LocationId location) const { return known_[indexOf(location)].code; }

  /// Both must be placed. Returns null if the stack is right as it is. The next call may move the result.
  Detour* detourBetween(LocationId caller, LocationId inner);

private:
  struct Call {
    CallSite site;
    /// The routine at the target. It is empty for a GOT slot.
    AddressRange callee;
  };
  struct Known {
    CodeAddress code{noId<ObjectId>};
    const Call* call = nullptr;
    bool isPlaced = false, isDecoded = false;
  };
  /// Returns null unless a call with a known target is there.
  const Call* callAt(LocationId location);
  void forgetDetours();

  CodeBodies code_;
  bool hasFramePointerChains_ = false;
  std::optional<CallGraph> graph_;
  std::vector<Known> known_;
  std::deque<Call> calls_;
  tsl::robin_map<uint64_t, Detour, WordHash> detours_;
};

}  // namespace heatline
