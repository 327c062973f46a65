#pragma once

#include <span>
#include <vector>

#include "resolver/profile/profile.h"

namespace heatline {

/// A profile's stacks in depth-first order, so that all stacks through a node follow it in one run. Counting
/// a sample once, however often recursion repeats something, then only takes skipping to the end of a run.
struct StackTree {
  static constexpr uint32_t none = UINT32_MAX;

  struct Node {
    LocationId location{};
    uint32_t caller = none;
    /// The index after the last node below this one.
    uint32_t end = 0;
  };

  StackTree() = default;
  StackTree(const Table<StackId, StackNode>& stacks, size_t locationCount);

  /// Returns the nodes at a location, in ascending order.
  std::span<const uint32_t> nodesAt(LocationId location) const {
    return std::span(byLocation_).first(ends_[indexOf(location) + 1]).subspan(ends_[indexOf(location)]);
  }

  std::vector<Node> nodes;
  Table<StackId, uint32_t> nodeOf;

private:
  std::vector<uint32_t> byLocation_, ends_;
};

}  // namespace heatline
