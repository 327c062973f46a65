#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/compare/comparison.h"
#include "server/model/counted_runs.h"
#include "server/remarks/hot_remarks.h"
#include "server/sources/document_store.h"

namespace heatline {

/// A place in today's text. Lines count from 1.
struct SourceLocation {
  /// Empty if the source is not here.
  std::string path;
  /// Nothing if the line has changed since the build.
  std::optional<uint32_t> line;
  /// Such as "src/app.cpp:12".
  std::string label;
  /// The line as it was compiled, without indentation; empty if unknown.
  std::string code;
};

/// `number` and `placed` are as in Line.
SourceLocation locationOf(const SourceFile& file, uint32_t number, uint32_t placed,
                          const Placement& placement, std::span<const std::filesystem::path> roots);

/// The inputs of every view. It caches each source file's placement, so use it for one answer only.
struct ViewContext {
  const Snapshot& snapshot;
  /// Null without a baseline.
  const Comparison* comparison;
  DocumentStore& documents;
  const ViewOptions& options;
  /// Each is null until it has been looked for.
  const HotLoops* loops = nullptr;
  const HotRemarks* remarks = nullptr;
  const CountedRuns* runs = nullptr;
  mutable std::map<const SourceFile*, std::shared_ptr<const Placement>> placed;

  /// In a comparison, the files include the lines that only the baseline has samples on.
  const StatsByFile& files() const { return comparison != nullptr ? comparison->files() : snapshot.files; }
  /// Returns null if no frame is in the file.
  const FileStats* file(const std::string& path) const;
  /// Whether the file's text may go into a page or a table that others will read.
  bool mayShareTextOf(const std::string& path) const;
  std::vector<Problem> problems() const { return problemsOf(snapshot, comparison); }

  const Placement& placementOf(const SourceFile& file) const;
  /// The row that is shown on today's `line`, or null.
  const LineStats* rowAt(const FileStats& file, uint32_t line) const;
  /// The note on a function whose lines have no place, or null.
  const StaleFunction* staleFunction(FunctionId function) const;
  /// Where the function's definition starts in the text of CompiledSource; 0 if that is not known.
  uint32_t headOf(FunctionId function) const;

  SourceLocation locationOf(const SourceFile& file, const Line& line) const {
    return heatline::locationOf(file, line.number, line.placed, placementOf(file), snapshot.roots());
  }
  /// Returns an empty location if `line` is none.
  SourceLocation locationOf(LineId line) const;
  /// Returns the function's definition or, without one, a location labelled with its object's name.
  SourceLocation locationOf(FunctionId function) const;

  double share(const Count& count) const { return shareOf(count, snapshot.heat.all); }
  /// Whether a weight reaches ViewOptions::minPercent.
  bool isLoudEnough(double weight) const;
  std::string weightLabel(const Count& count) const;
  /// "−120 ms" or "+3.2 points".
  std::string changeLabel(const Change& change) const;
};

}  // namespace heatline
