#pragma once

#include "server/views/view_context.h"
#include "server/workspace/reload.h"

namespace heatline {

/// All that views are made from. A copy serves another thread, while the documents are edited further.
struct ViewSources {
  ViewOptions viewOptions;
  Shown shown;
  DocumentStore documents;

  /// Nothing if no profile is shown.
  std::optional<ViewContext> view();
};

/// The engine behind both the command line and the language server: what is selected, what is shown, and the
/// slow work that leads from one to the other. It belongs to one thread, which may hand its Tasks to another.
class Workspace : public ViewSources {
public:
  /// Slow work, with a copy of the state that it needs. Only one Task may run at a time.
  template <class Result>
  using Task = std::function<Result(const Job&)>;

  /// 0 threads means one for each core.
  explicit Workspace(unsigned threads = 0) : resolver_(threads) {}

  /// Any thread may use it.
  SourceHistory history;
  /// If set, it is told of each file that an address lookup or a probe search tries as a binary.
  std::function<void(const std::string&)> onFileTried;

  const Selection& selection() const { return selection_; }
  void select(Selection selection);
  const std::vector<std::filesystem::path>& roots() const { return selection_.pathConfig.search.workspace; }

  SourceLocation locationOf(const ResolvedAddress::Frame& frame);

  /// The task returns what to show, and the selection without the filter or event that a new recording lacks.
  Task<std::pair<Shown, Selection>> reloadTask(Reload request);
  /// Looks up addresses in `binary` if one is named, else in the profile, else in the selected binaries.
  Task<Resolver::AddressLookup> addressTask(const std::optional<std::filesystem::path>& binary = {});
  Task<std::vector<BinaryProbes>> probeTask(ProbeQuery query);
  Task<std::vector<PlannedEvent>> probePlanTask(const ProbeQuery& query);
  /// The query must be about the profile that is shown.
  Task<std::vector<Assembly>> assemblyTask(AssemblyQuery query);
  /// Finds the loops for Shown::loops. A profile must be shown.
  Task<std::shared_ptr<const HotLoops>> loopsTask();
  /// Closes the binaries that only lookups and searches have kept open. Call it where the Tasks run.
  void releaseBinaries() { resolver_.releaseBinaries(); }
  /// See Resolver::takeUnindexed.
  std::vector<std::filesystem::path> takeUnindexed() { return resolver_.takeUnindexed(); }

private:
  Task<Environment> environmentTask();

  Selection selection_;
  Resolver resolver_;
};

}  // namespace heatline
