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
    LocationId inner;
  };
  /// Detours are numbered from 0.
  enum class DetourId : uint32_t {};

  RecordedCalls() { detourIds_.max_load_factor(0.8F); }

  const CodeBodies& code() const { return code_; }

  /// These two forget the detours that the news could change. An object's binary must not change.
  void addBinary(ObjectId object, const MappedBinary& mapped);
  void setFramePointerChains(bool arePossible);

  bool isPlaced(LocationId location) const {
    return indexOf(location) < known_.size() && known_[indexOf(location)].isPlaced;
  }
  void place(LocationId location, ObjectId object, std::optional<ElfAddress> address);

  const CodeAddress& codeOf(LocationId location) const { return known_[indexOf(location)].code; }

  /// Notes the detour to a stack's innermost location from its caller's, if both are placed.
  void examine(StackId stack, LocationId caller, LocationId inner);
  bool isExamined(StackId stack) const {
    return indexOf(stack) < byStack_.size() && byStack_[indexOf(stack)] != unexamined;
  }
  /// Returns noId if an examined stack is right as it is.
  DetourId detourOf(StackId stack) const { return byStack_[indexOf(stack)]; }
  const Table<DetourId, Detour>& detours() const { return detours_; }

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
  DetourId detourBetween(LocationId caller, LocationId inner);
  void forgetDetours();

  static constexpr DetourId unexamined{indexOf(noId<DetourId>) - 1};

  CodeBodies code_;
  bool hasFramePointerChains_ = false;
  std::optional<CallGraph> graph_;
  std::vector<Known> known_;
  std::deque<Call> calls_;
  Table<DetourId, Detour> detours_;
  /// By the two locations.
  tsl::robin_map<uint64_t, DetourId, WordHash> detourIds_;
  std::vector<DetourId> byStack_;
};

}  // namespace heatline
