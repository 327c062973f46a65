#pragma once

#include <functional>
#include <unordered_map>

#include "resolver/heat/flame.h"
#include "server/compare/change.h"
#include "server/compare/correspondence.h"
#include "server/model/snapshot.h"

namespace heatline {

/// A profile against its baseline. It does not change, and leaves both snapshots as they are. A change is
/// nothing where the baseline's cost cannot be told.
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
  /// `metric`, or the nearest to it that does not depend on call stacks if the two runs took them
  /// differently.
  Metric comparable(Metric metric) const;

  /// These take a row of files(). The first is null where it is unknown, and the second may be none.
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
  /// In what the function is charged on no line that both runs have. That is the cost of its removed lines,
  /// or all of it where its lines cannot be paired.
  std::optional<Change> changeOffLines(const FunctionPair& function, const ViewOptions& options) const;
  /// The baseline's side of that, the largest first.
  std::vector<std::pair<FunctionId, Count>> unmatched() const;

  std::vector<FlameNode> flameGraph(Direction direction) const;
  std::optional<Change> changeOf(const FlameNode& node, const ViewOptions& options) const;

  /// By weight.
  Change overall() const;

private:
  /// What a difference from the baseline can mean.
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

  /// One of the two sides, run by run.
  struct Runs {
    std::vector<Heat> separate;
    /// Those, or the snapshot's own sums if it has one run.
    std::vector<const Heat*> heats;
    std::vector<Table<FunctionId, Count>> offLines;

    Runs(const Snapshot& snapshot, bool byOwnFrames, const std::function<bool(LineId)>& isPaired);
    std::vector<Count> counts(const std::function<Count(const Heat&)>& countIn) const;
    std::vector<Count> countsOffLines(FunctionId function) const;
  };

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
  Drift drift_, driftOfShares_;
  std::vector<Problem> problems_;
};

/// Those of the comparison, which may be null, and then the snapshot's.
std::vector<Problem> problemsOf(const Snapshot& snapshot, const Comparison* comparison);

}  // namespace heatline
