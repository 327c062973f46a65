#pragma once

#include "resolver/heat/timeline.h"
#include "server/model/snapshot.h"

namespace heatline {

/// What threads did over time, in few enough rows to read.
struct Timeline {
  /// One thread, the threads of one name, or all the others.
  struct Row {
    /// Both are printable.
    std::string label, detail;
    /// The thread, if it is one.
    std::optional<int32_t> tid;
    /// For each slice, from 0 to 1: the part of its threads' time. For an event that is no time, `running` is
    /// measured against the row's busiest slice.
    std::vector<double> running, waiting;
  };

  /// The slices are equal, and together as long as this.
  TimeRange span;
  /// The first row has all threads, if there are several.
  std::vector<Row> rows;
};

/// Returns `wanted` within the profile's time, and stretched to a whole number of microseconds for each
/// slice.
TimeRange spanOf(const Profile& profile, const TimeRange& wanted, size_t slices);

/// The snapshot's time range plays no part. `mostRows` of 0 gives each thread a row. Throws Error if the
/// samples have no times.
Timeline timelineOf(const Snapshot& snapshot, const TimeRange& span, size_t slices, size_t mostRows);

/// Draws a row with one character for each slice: a bar where it ran, and a dot where it only waited.
std::string sparklineOf(const Timeline::Row& row);

}  // namespace heatline
