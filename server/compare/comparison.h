#pragma once

#include <functional>
#include <unordered_map>

#include "resolver/heat/flame.h"
#include "server/compare/change.h"
#include "server/compare/correspondence.h"
#include "server/model/snapshot.h"

namespace heatline {

/// An immutable comparison of a profile with its baseline. It modifies neither snapshot. The functions that
/// return a Change return nothing where the baseline's cost is unknown.
class Comparison {
public:
  /// `drift` is in percent, and is otherwise measured. Throws Error if the two cannot be compared.
  Comparison(std::shared_ptr<const Snapshot> after, std::shared_ptr<const Run> baseline,
             std::optional<double> drift);

  const Snapshot& before() const { return before_; }
  const Snapshot& after() const { return *after_; }
  const Correspondence& correspondence() const { return correspondence_; }
  const std::vector<Problem>& problems() const { return problems_; }
  /// The profile's rows, and between them those of the lines that only the baseline has samples on.
  const StatsByFile& files() const { return files_; }
  /// The metric that gains and losses are ranked by.
  Metric ranking() const { return hasLikeStacks_ ? after_->ranking(false) : Metric::Self; }
  /// Returns `metric` or, if the runs have different kinds of stacks, the nearest one that needs none.
  Metric comparable(Metric metric) const;

  /// These take a row of files(). baselineOf is null if the cost is unknown; oldFunctionOf may be none.
  const Sums* baselineOf(const LineStats& row) const;
  FunctionId oldFunctionOf(const LineStats& row) const { return pairs_.at(&row).function; }
  std::optional<Change> changeOf(const LineStats& row, Metric metric, const ViewOptions& options) const;

  /// A function in the two runs. One of them may be none.
  struct FunctionPair {
    FunctionId old, now;
  };
  FunctionPair pairOf(FunctionId now) const { return {correspondence_.oldFunctions()[now], now}; }
  const Sums* baselineOf(const FunctionPair& function) const;
  std::optional<Change> changeOf(const FunctionPair& function, Metric metric,
                                 const ViewOptions& options) const;
  /// Returns the change in the function's cost outside the lines that both runs have. That is the cost of its
  /// removed lines, or its whole cost if its lines cannot be paired.
  std::optional<Change> changeOffLines(const FunctionPair& function, const ViewOptions& options) const;
  /// Returns each function's baseline cost outside the lines that both runs have, the largest first.
  std::vector<std::pair<FunctionId, Count>> unmatched() const;

  std::vector<FlameNode> flameGraph(Direction direction) const;
  std::optional<Change> changeOf(const FlameNode& node, const ViewOptions& options) const;

  /// Returns the change in the total weight.
  Change overall() const;
  /// The same, but it is real only beyond the drift that the unedited lines show.
  Change overallBeyondDrift() const;
  /// Returns the sums of each run of the baseline, or of the profile.
  std::span<const Heat* const> runsBefore() const { return oldRuns_.heats; }
  std::span<const Heat* const> runsAfter() const { return newRuns_.heats; }

private:
  /// Whether an edit can explain a difference from the baseline.
  enum class EditImpact : uint8_t {
    /// It is edited code, or calls or is called by some.
    Reached,
    Untouched,
    Unknown,
  };

  struct LinePair {
    LineId line = noId<LineId>;
    FunctionId function = noId<FunctionId>;
    EditImpact impact = EditImpact::Reached;
  };

  /// The sums of the profile or of the baseline, for each of its runs.
  struct Runs {
    std::vector<Heat> separate;
    /// Points to `separate`, or to the snapshot's own sums if it has one run.
    std::vector<const Heat*> heats;
    std::vector<Table<FunctionId, Count>> offLines;

    Runs(const Snapshot& snapshot, bool byOwnFrames, const std::function<bool(LineId)>& isPaired);
    std::vector<Count> counts(const std::function<Count(const Heat&)>& countIn) const;
    std::vector<Count> countsOffLines(FunctionId function) const;
  };

  bool isExact() const { return before_.event().isExact && after_->event().isExact; }
  void pairRows(const std::vector<bool>& reachedLines, const std::vector<bool>& unknownLines);
  EditImpact impactOn(const FunctionPair& function) const;
  std::optional<Change> judge(std::span<const Count> before, std::span<const Count> after, EditImpact impact,
                              bool byShare) const;
  Drift measuredDrift(double scale) const;
  void settleDrift(std::optional<double> given);
  void listProblems();

  std::shared_ptr<const Snapshot> after_;
  Correspondence correspondence_;
  Snapshot before_;
  bool hasLikeStacks_;
  Runs oldRuns_, newRuns_;
  StatsByFile files_;
  std::unordered_map<const LineStats*, LinePair> pairs_;
  /// By the index of an old function, and of a new one.
  std::vector<bool> reachedFunctions_, unknownFunctions_;
  /// Whether the noise is taken from the spread of several runs, and not from the drifts.
  bool usesSpread_ = false;
  bool isDriftMeasured_ = false;
  Drift drift_, driftOfShares_;
  std::vector<Problem> problems_;
};

/// Returns the problems of the comparison, which may be null, and then those of the snapshot.
std::vector<Problem> problemsOf(const Snapshot& snapshot, const Comparison* comparison);

}  // namespace heatline
