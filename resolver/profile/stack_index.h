#pragma once

#include <span>

#include "resolver/profile/profile.h"
#include "resolver/profile/row_index.h"

namespace heatline {

/// Finds and adds the nodes of a table of stacks.
class StackIndex {
public:
  /// A stack on its way through the table, from the outermost frame inwards.
  struct Descent {
    /// The frames that are still to go, innermost first.
    std::span<const LocationId> frames;
    StackId reached = noId<StackId>;
  };

  explicit StackIndex(Table<StackId, StackNode>& stacks) : stacks_(stacks) {}

  StackId intern(const StackNode& node);
  /// Takes each descent through nodes that exist, which is nearly always all of those. In a large table, most
  /// steps miss the processor's cache. The descents take turns, so that they wait for memory together.
  void descend(std::span<Descent> descents);

private:
  struct Step {
    Descent* descent;
    size_t hash = 0;
    uint32_t candidate = RowIndex::none;
  };

  /// Returns false if the descent has ended, and otherwise prefetches its next slot.
  bool startStep(Step& step) const;

  Table<StackId, StackNode>& stacks_;
  /// Most nodes directly follow their caller in the table. Those are found there, and are not in this index.
  RowIndex index_;
  std::vector<Step> steps_;
};

}  // namespace heatline
