#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/model/ratios.h"
#include "server/model/settings.h"

namespace heatline {

/// A recording, and what it was loaded with.
struct Run {
  std::shared_ptr<const SymbolizedProfile> symbolized;
  PathConfig pathConfig;
  /// The identities of the profile's files just before they were read.
  std::vector<std::optional<FileIdentity>> identities;

  /// When its first file was written.
  FileTime endTime() const { return identities.front().value_or(FileIdentity()).modified; }
};

/// One source line's sums.
struct LineStats {
  Line line;
  /// The id is none if only a comparison's baseline has samples on the line.
  LineId id = noId<LineId>;
  /// The outermost function that is written on the line.
  FunctionId function = noId<FunctionId>;
  Sums sums;

  /// The key that the rows of a file are sorted by.
  std::pair<uint32_t, bool> order() const { return {line.position(), line.placed == 0}; }
};

struct FileStats {
  const SourceFile* source = nullptr;
  std::vector<LineStats> lines;
  /// The functions with samples that are defined here, by line and then the most expensive first.
  std::vector<FunctionId> functions;

  /// Returns the row with this Line::position, or null. A placed row is preferred to an unplaced one.
  const LineStats* rowAt(uint32_t position) const;
  /// Whether the source file is readable, but none of its sampled lines could be placed in it.
  bool isStale() const;
};

/// By path.
using StatsByFile = std::map<std::string, FileStats>;

/// All that is shown of a profile. It does not change, and is shared by pointer.
struct Snapshot {
  std::shared_ptr<const Run> run;
  SampleFilter filter;
  Heat heat;
  Table<EventId, Count> eventTotals;
  std::vector<Problem> problems;
  StatsByFile files;
  /// The weight of the hottest line. Heat levels are relative to it.
  int64_t hottest = 0;
  /// The events that are shown beside that of `heat`. A line with samples of any has a row.
  std::vector<EventId> moreEvents;
  std::vector<EventRatio> ratios;
  /// The sums of those events and of the ratios' events, with the weight of the hottest line of each.
  std::map<EventId, std::pair<Heat, int64_t>> otherHeats;

  const Heat& heatOf(EventId event) const { return event == heat.event ? heat : otherHeats.at(event).first; }
  /// Returns the sums of the first shown event that is a wait, or null.
  const Heat* waits() const;

  const SymbolizedProfile& symbolized() const { return *run->symbolized; }
  const Frames& frames() const { return run->symbolized->frames; }
  const Event& event() const { return run->symbolized->profile.events[heat.event]; }
  const std::vector<std::filesystem::path>& roots() const { return run->pathConfig.search.workspace; }

  /// Returns the metric that lists are ranked by. It is Own, unless `everything` is wanted or no sample is in
  /// the workspace.
  Metric ranking(bool everything) const { return everything || !heat.own ? Metric::Self : Metric::Own; }
};

/// How a run is summed.
struct Summing {
  EventId event{};
  SampleFilter filter;
  /// Whether several profiles give their mean, as in a comparison, or their sum.
  bool isAveraged = false;
  /// See sumUp().
  std::vector<bool> ownFiles;
  std::vector<EventId> moreEvents;
};

Snapshot takeSnapshot(std::shared_ptr<const Run> run, const Summing& summing);

}  // namespace heatline
