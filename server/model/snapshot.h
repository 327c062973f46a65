#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "resolver/heat/change.h"
#include "server/model/settings.h"
#include "server/sources/source_history.h"

namespace heatline {

/// A recording, and what it was loaded with.
struct Run {
  std::shared_ptr<const Recording> recording;
  Whereabouts whereabouts;
  /// Its files, as they were just before they were read.
  std::vector<std::optional<FileIdentity>> identities;
  /// Holds the compiled text of its own files, which keeps the history from forgetting them.
  std::vector<TextPointer> texts;
};

/// What a difference from the baseline can mean.
enum class Standing : uint8_t {
  /// It is edited code, or calls or is called by some.
  Reached,
  Untouched,
  /// The baseline's cost here could not be placed.
  Unknown,
};

/// One source line's sums. Its number is the compiled one.
struct LineRow {
  uint32_t number = 0;
  /// None if only the baseline has samples here.
  LineId id = noId<LineId>;
  /// The outermost function that is written on it.
  FunctionId function = noId<FunctionId>;
  Sums sums, baseline;
  Standing standing = Standing::Reached;
};

struct FileRows {
  const SourceFile* source = nullptr;
  /// By number.
  std::vector<LineRow> lines;
  /// The functions with samples that are defined here, by line and then the most expensive first.
  std::vector<FunctionId> functions;
};

struct Baseline {
  std::shared_ptr<const Run> run;
  Heat heat;
  /// What was spent where no line of today answers to it, by the baseline's functions.
  std::vector<std::pair<FunctionId, Count>> unmatched;
  /// The symbols of the functions that no edit reaches.
  std::set<std::string_view> untouched;
  Drift drift, driftOfShares;
};

/// All that is shown of a profile. It does not change, and is shared by pointer.
struct Snapshot {
  std::shared_ptr<const Run> run;
  SampleFilter filter;
  Heat heat;
  Table<EventId, Count> eventTotals;
  std::vector<Problem> problems;
  /// By path.
  std::map<std::string, FileRows> files;
  std::optional<Baseline> baseline;
  /// The most weight that is spent on one line, which heat is measured against.
  int64_t hottest = 0;

  const Recording& recording() const { return *run->recording; }
  const Frames& frames() const { return run->recording->frames; }
  const Event& event() const { return run->recording->profile.events[heat.event]; }
  const std::vector<std::filesystem::path>& roots() const { return run->whereabouts.search.workspace; }

  const FileRows* file(const std::string& path) const;
  static const LineRow* row(const FileRows& file, uint32_t number);

  /// The sum that ranks the user's code: what it is charged, unless `everything` is wanted or none of the
  /// samples are in the workspace.
  Count Sums::* ranking(bool everything) const { return everything || !heat.own ? &Sums::self : &Sums::own; }

  /// These need a baseline.
  Change changeOf(const Count& before, const Count& after, Standing standing, const Look& look) const;
  Change changeOf(const LineRow& row, Count Sums::* sum, const Look& look) const {
    return changeOf(row.baseline.*sum, row.sums.*sum, row.standing, look);
  }
  /// "−120 ms" or "+3.2 points".
  std::string changeLabel(const Change& change, const Look& look) const;
};

std::shared_ptr<const Run> loadRun(Resolver& resolver, SourceHistory& history,
                                   const std::vector<std::filesystem::path>& paths, bool keepTimes,
                                   const Whereabouts& whereabouts, const Job& job);

/// Throws Error if there is no such event.
Snapshot takeSnapshot(std::shared_ptr<const Run> run, const std::string& event, const SampleFilter& filter,
                      SourceHistory& history);

}  // namespace heatline
