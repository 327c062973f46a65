#pragma once

#include "protocol/json.h"
#include "protocol/json_text.h"
#include "server/probes/placed_probes.h"
#include "server/views/annotations.h"

/// The JSON that the command line and the protocol share. docs/cli.md describes it.
namespace heatline::wire {

using protocol::Json;
using protocol::JsonText;

std::string hexOf(uint64_t number);

Json of(const Count& count);
void writeCount(JsonText& out, const Count& count);
Json of(const std::vector<Problem>& problems);
/// With an empty list of `frames`, which each front end fills in its own way.
Json of(const ResolvedAddress& resolved);
Json eventsOf(const Snapshot& snapshot);

/// The report without its lines and functions.
Json overviewOf(const ViewContext& view);

/// These add members to the object that is being written.

/// With at most `limit` rows in a table; 0 gives all.
void writeReport(JsonText& out, const ViewContext& view, size_t limit);
/// `stale`, `lines`, `functions` and `loops`. `firstLine` is the number of a file's first line: 0 or 1.
void writeAnnotations(JsonText& out, const Annotations& annotations, uint32_t firstLine);
/// One line's `sites` and, with details, its `commands`.
void writeProbes(JsonText& out, const ProbeBuilds& builds, bool withDetails, bool withValues = false);

}  // namespace heatline::wire
