#include "server/workspace/workspace.h"

namespace heatline {

void Workspace::select(Selection selection) {
  selection_ = std::move(selection);
  history.useCache(selection_.pathConfig.useCache);
}

std::optional<ViewContext> ViewSources::view() {
  if (!shown.snapshot) return std::nullopt;
  return ViewContext{*shown.snapshot,   shown.comparison.get(), documents,       viewOptions,
                     shown.loops.get(), shown.remarks.get(),    shown.runs.get()};
}

SourceLocation Workspace::locationOf(const ResolvedAddress::Frame& frame) {
  if (!frame.file) return {};
  return heatline::locationOf(*frame.file, frame.line, frame.placed,
                              *documents.placementOf(*frame.file, viewOptions.showStale), roots());
}

Workspace::Task<Environment> Workspace::environmentTask() {
  return [this, pathConfig = selection_.pathConfig](const Job& job) {
    Environment environment = environmentFor(pathConfig, history, job);
    environment.onFileTried = onFileTried;
    return environment;
  };
}

Workspace::Task<std::pair<Shown, Selection>> Workspace::reloadTask(Reload request) {
  return [this, request = std::move(request), before = shown](const Job& job) {
    Reload granted = request;
    Shown after = reload(granted, before, resolver_, history, job);
    return std::pair(std::move(after), granted.selection);
  };
}

Workspace::Task<Resolver::AddressLookup> Workspace::addressTask(
    const std::optional<std::filesystem::path>& binary) {
  // With a profile, the selected binaries are stand-ins for its objects.
  std::vector<std::filesystem::path> binaries;
  if (binary || !shown.snapshot)
    binaries = binary ? std::vector{*binary} : selection_.pathConfig.search.binaries;
  return [this, binaries, snapshot = shown.snapshot, makeEnvironment = environmentTask()](const Job& job) {
    const auto environment = std::make_shared<const Environment>(makeEnvironment(job));
    const Resolver::AddressLookup lookUp =
        resolver_.addresses(binaries, snapshot ? &snapshot->symbolized() : nullptr, *environment);
    // The lookup refers to the environment and the snapshot, so it holds on to them.
    return [environment, snapshot, lookUp](std::string_view text) { return lookUp(text); };
  };
}

Workspace::Task<std::vector<BinaryProbes>> Workspace::probeTask(ProbeQuery query) {
  return [this, query = std::move(query), snapshot = shown.snapshot,
          makeEnvironment = environmentTask()](const Job& job) {
    return resolver_.probes(query, snapshot ? &snapshot->symbolized() : nullptr, makeEnvironment(job));
  };
}

Workspace::Task<std::vector<PlannedEvent>> Workspace::probePlanTask(const ProbeQuery& query) {
  return [this, search = probeTask(query)](const Job& job) {
    std::vector<PlannedEvent> events;
    for (const BinaryProbes& found : search(job))
      std::ranges::move(resolver_.planProbes(found), std::back_inserter(events));
    return events;
  };
}

Workspace::Task<std::vector<Assembly>> Workspace::assemblyTask(AssemblyQuery query) {
  return [this, query = std::move(query), snapshot = shown.snapshot,
          makeEnvironment = environmentTask()](const Job& job) {
    return resolver_.assembly(query, snapshot->symbolized(), makeEnvironment(job));
  };
}

Workspace::Task<std::shared_ptr<const HotLoops>> Workspace::loopsTask() {
  return [this, snapshot = shown.snapshot, makeEnvironment = environmentTask()](const Job& job) {
    const SymbolizedProfile& symbolized = snapshot->symbolized();
    auto compiled = std::make_shared<SampledLoops>();
    try {
      *compiled = resolver_.loops(locationsForLoops(symbolized), symbolized, makeEnvironment(job));
    } catch (const Error&) {
      *compiled = {};  // A binary that was written over has no loops to show.
    }
    return countLoops(compiled, *snapshot);
  };
}

}  // namespace heatline
