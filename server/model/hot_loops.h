#pragma once

#include "server/model/snapshot.h"

namespace heatline {

/// A loop of the source, over all the loops that the compiler made of it.
struct HotLoop {
  /// The line with its head, in a file of the snapshot.
  const SourceFile* file = nullptr;
  Line head;
  /// The compiled loop with the most samples.
  const CompiledLoop* hottest = nullptr;
  /// In order.
  std::vector<LocationId> locations;
  /// `withInlined` has the samples on its instructions, and `total` also those in its calls.
  Count withInlined, total;
};

/// The loops that have samples in a snapshot.
struct HotLoops {
  /// They belong to the snapshot's run, and serve for any other snapshot of it.
  std::shared_ptr<const SampledLoops> compiled;
  /// By `total`, the largest first.
  std::vector<HotLoop> all;

  /// Returns the smallest loop that holds the location, or null.
  const HotLoop* innermostAround(LocationId location) const;
};

/// The locations to look for loops around. They are weighed by their share of each event, whatever the
/// filter.
WeightedLocations locationsForLoops(const SymbolizedProfile& symbolized);

std::shared_ptr<const HotLoops> countLoops(std::shared_ptr<const SampledLoops> compiled,
                                           const Snapshot& snapshot);

/// Returns the samples on the locations themselves.
Count samplesAt(std::span<const LocationId> locations, const Heat& heat);

}  // namespace heatline
