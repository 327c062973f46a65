#pragma once

#include "protocol/json.h"
#include "server/workspace/annotations.h"

/// The JSON that the command line and the protocol share. docs/cli.md describes it.
namespace heatline::wire {

using protocol::Json;

std::string hexOf(uint64_t number);

Json of(const Count& count);
/// `self`, `withInlined` and `total`.
Json of(const Sums& sums);
Json of(const std::vector<Problem>& problems);
/// `stale`, `lines` and `functions`. `firstLine` is the number of a file's first line: 0 or 1.
Json of(const Annotations& annotations, uint32_t firstLine);
Json eventsOf(const Snapshot& snapshot);

/// The report without its lines and functions.
Json overviewOf(const Snapshot& snapshot);
/// With at most `limit` rows in a table; 0 gives all.
Json reportOf(const Snapshot& snapshot, size_t limit);

/// Adds the line's `sites` and `commands` in this binary to those of `row`.
void addProbes(Json& row, const BinaryProbes& binary, const ProbeLine& line, bool withDetails);

}  // namespace heatline::wire
