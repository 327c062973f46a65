#pragma once

#include <span>
#include <vector>

#include "resolver/heat/heat.h"

namespace heatline {

enum class Direction { Callers, Callees };

/// The frames on a line or, without one, those of some functions.
struct FrameChoice {
  LineId line = noId<LineId>;
  std::span<const FunctionId> functions;
};

/// Moves sets of frames along their stacks, inlined frames and real ones alike.
class StackWalk {
public:
  /// One frame of one stack node, and the node whose samples it stands for.
  struct Step {
    uint32_t node;
    uint32_t depth;
    uint32_t counted;
  };
  using Steps = std::vector<Step>;

  StackWalk(const SymbolizedProfile& symbolized, const Heat& heat) : symbolized_(symbolized), heat_(heat) {}

  const Frame& frameAt(const Step& step) const { return framesOf(step.node)[step.depth]; }
  /// Whether the frame was inlined into its caller.
  bool isInlined(const Step& step) const { return step.depth + 1 < framesOf(step.node).size(); }

  /// Whether the recording lacks the frame, and call sites gave it.
  bool isRestored(const Step& step) const {
    return symbolized_.frames.chains[symbolized_.tree.nodes[step.node].location].isRestored;
  }
  std::optional<Step> callerOf(const Step& step) const;
  /// Whether the frame is a part that gcc split off the function of its caller, which is no call.
  bool isSplitPart(const Step& step) const;

  Steps wherever(const FrameChoice& wanted) const;
  Steps outermost() const;
  Steps innermost() const;
  Steps next(const Steps& steps, Direction direction) const;

  /// The samples that pass through any of the steps, each once.
  Count samplesThrough(Steps steps) const;
  /// The samples whose stacks have any of the locations, each once.
  Count samplesThrough(std::span<const LocationId> locations) const;
  /// The samples that end at the nodes that the steps came from.
  Count samplesEnding(const Steps& steps) const;

  /// These group the steps by function and by line.
  std::vector<Steps> byFunction(const Steps& steps) const;
  std::vector<Steps> byLine(const Steps& steps) const;

private:
  std::span<const Frame> framesOf(uint32_t node) const {
    return symbolized_.frames.at(symbolized_.tree.nodes[node].location);
  }
  void addOutermost(uint32_t first, uint32_t end, Steps& steps) const;

  const SymbolizedProfile& symbolized_;
  const Heat& heat_;
};

}  // namespace heatline
