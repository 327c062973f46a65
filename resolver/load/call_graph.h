#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <optional>
#include <vector>

#include "resolver/load/code_bodies.h"

namespace heatline {

/// Tells from machine code which frames a stack has left out. Only one thread at a time may use it.
class CallGraph {
public:
  /// The call sites that one frame may have been at. All are in one function.
  using HiddenFrame = std::vector<const CallSite*>;

  /// What lies between a recorded call and the next recorded frame inside it.
  struct Gap {
    /// The frames that are certain to have been there, outermost first.
    std::vector<HiddenFrame> frames;
    /// Whether the last of these or, without any, the recorded call leads straight to the inner frame.
    bool isClosed = false;
  };

  /// `hasFramePointerChains` says whether stacks can lack the caller of a function without a frame.
  CallGraph(CodeBodies& code, bool hasFramePointerChains)
      : code_(code), hasFramePointerChains_(hasFramePointerChains) {}

  /// `target` is that of the recorded call.
  const Gap& gapBetween(const CodeAddress& target, const CodeAddress& inner);

private:
  /// The kinds of call that leave no frame on the recorded stack, from some point of a path on.
  enum class Unseen : uint8_t {
    TailCalls,
    /// Also one call. A frame-pointer chain holds the return address of the function that makes it, but
    /// nothing from the frameless functions below.
    OneCall,
    /// After that call: also calls from functions that leave the frame pointer alone.
    FramelessCalls,
  };
  /// A call's target, and what stays unseen from there on.
  using Entry = std::pair<CodeAddress, Unseen>;

  /// The second part is the start of the inner frame's routine.
  using GapKey = std::pair<Entry, CodeAddress>;
  struct GapHash {
    size_t operator()(const GapKey& key) const {
      return hashWords(key.first.first.address, key.second.address);
    }
  };

  /// Where unseen calls can lead from some entry.
  struct Reach {
    std::vector<const CodeBody*> bodies;
    bool isAnywhere = false;
  };

  /// Returns nothing if the call would have left a frame.
  std::optional<Unseen> afterCall(const CallSite& call, Unseen unseen) const;
  const Reach& reachFrom(const Entry& entry);
  Gap search(Entry entry, const CodeAddress& inner, const code::Routine& innerRoutine);
  static bool isOneNamedFunction(const HiddenFrame& frame, const CodeBody& body);

  CodeBodies& code_;
  bool hasFramePointerChains_;
  std::deque<Reach> reaches_;
  std::deque<Gap> gaps_;
  /// By Unseen, and then by the target.
  std::array<tsl::robin_map<CodeAddress, const Reach*, CodeAddress::Hash>, 3> reachByEntry_;
  tsl::robin_map<GapKey, const Gap*, GapHash> gapByKey_;
};

}  // namespace heatline
