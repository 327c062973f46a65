#include "server/workspace/reload.h"

#include <algorithm>
#include <cctype>

#include "resolver/heat/events.h"
#include "resolver/heat/problems.h"
#include "resolver/profile/waiting.h"
#include "server/model/same_work.h"
#include "server/model/trusted_marks.h"
#include "server/watch/profile_files.h"

namespace heatline {
namespace {

std::vector<std::optional<FileIdentity>> identitiesOf(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::optional<FileIdentity>> identities(paths.size());
  std::ranges::transform(paths, identities.begin(), profileIdentity);
  return identities;
}

class Reloading {
public:
  Reloading(Reload& request, const Shown& shown, Resolver& resolver, SourceHistory& history, const Job& job)
      : request_(request),
        selection_(request.selection),
        shown_(shown),
        resolver_(resolver),
        history_(history),
        job_(job) {}

  Shown run() && {
    const RunPointer current = shown_.snapshot ? shown_.snapshot->run : nullptr;
    const RunPointer run = !request_.reread && wasLoadedFor(current, selection_.profiles)
                               ? reused(current)
                               : load(selection_.profiles);
    const RunPointer earlier = current && current->identities != run->identities ? current : shown_.previous;
    if (earlier && earlier->symbolized->paths == run->symbolized->paths &&
        earlier->identities != run->identities)
      previous_ = earlier;
    if (current && current->identities != run->identities) forgetChoicesOfOtherRun(*run->symbolized);

    const Summing summing = summingFor(*run->symbolized);
    throwIfStopped(job_.stop);
    std::shared_ptr<const Comparison> comparison;
    std::shared_ptr<const Snapshot> snapshot;
    if (selection_.baselineIsPrevious || !selection_.baselines.empty())
      attempt(request_.required.baseline, [&] {
        const RunPointer baseline =
            selection_.baselineIsPrevious ? previousRun() : baselineAt(selection_.baselines);
        snapshot = snapshotOf(run, {summing.event, summing.filter, true, {}, summing.moreEvents});
        comparison = std::make_shared<const Comparison>(snapshot, baseline, selection_.drift);
      });
    const std::optional<FileIdentity> runsFile = identityOf(runsPathOf(selection_.profiles.front()));
    const bool keepsRuns = run == current && runsFile == shown_.runsFile;
    const auto runs = !request_.countsRuns ? nullptr : keepsRuns ? shown_.runs : runsFor(run, runsFile);
    if (!comparison) snapshot = snapshotOf(run, summing);
    if (run != current || !shown_.loops) return {snapshot, comparison, previous_, runs, runsFile};
    return {snapshot,      comparison, previous_,
            runs,          runsFile,   countLoops(shown_.loops->compiled, *snapshot),
            shown_.remarks};
  }

private:
  using RunPointer = std::shared_ptr<const Run>;

  bool wasLoadedFor(const RunPointer& run, const std::vector<std::filesystem::path>& paths) const {
    return run && run->symbolized->paths == paths && run->pathConfig == selection_.pathConfig;
  }

  RunPointer load(const std::vector<std::filesystem::path>& paths) const {
    Run run{nullptr, selection_.pathConfig, identitiesOf(paths)};
    run.symbolized =
        resolver_.load(paths, request_.keepTimes, environmentFor(run.pathConfig, history_, job_));
    return std::make_shared<const Run>(std::move(run));
  }

  /// Places the run's lines again if that is asked for, unless its binaries can no longer be read.
  RunPointer reused(const RunPointer& run) const try {
    if (!request_.placeAgain) return run;
    const Environment environment = environmentFor(run->pathConfig, history_, job_);
    return std::make_shared<const Run>(
        Run{resolver_.placeAgain(*run->symbolized, environment), run->pathConfig, run->identities});
  } catch (const Error&) {
    return run;
  }

  /// Runs that are older than the profile stay beside it for as long as it is of the same build.
  std::shared_ptr<const CountedRuns> runsFor(const RunPointer& run,
                                             const std::optional<FileIdentity>& beside) {
    const auto hasRuns = [](const RunPointer& source) {
      return source->symbolized->profile.hasProbes() || !source->symbolized->profile.executions.empty();
    };
    std::shared_ptr<const CountedRuns> runs;
    attempt(false, [&] {
      const RunPointer source =
          !hasRuns(run) && beside ? load({runsPathOf(selection_.profiles.front())}) : run;
      const bool isOutdated = source != run &&
                              beside->modified < run->identities.front().value_or(*beside).modified &&
                              !shareBuild(*source, *run);
      if (!hasRuns(source) || isOutdated) return;
      RunCounts counts =
          resolver_.runs(*source->symbolized, environmentFor(source->pathConfig, history_, job_));
      confirmBySource(counts);
      dropMisleading(counts);
      runs = std::make_shared<const CountedRuns>(
          CountedRuns{source, std::move(counts), source != run && didSameWork(*source, *run)});
    });
    return runs;
  }

  void forgetChoicesOfOtherRun(const SymbolizedProfile& symbolized) {
    selection_.filter.pid = selection_.filter.tid = std::nullopt;
    selection_.filter.withoutThreads.clear();
    const auto isGone = [&](const std::string& event) {
      try {
        chooseEvent(symbolized.profile, event);
        return false;
      } catch (const Error&) {
        return !request_.required.event;
      }
    };
    if (isGone(selection_.event)) selection_.event.clear();
    std::erase_if(selection_.moreEvents, isGone);
  }

  /// A part that fails becomes a problem, unless it is required.
  template <class Part>
  void attempt(bool required, Part part) {
    try {
      part();
    } catch (const Error& error) {
      if (required) throw;
      problems_.push_back(failureProblem(error));
    }
  }

  Summing summingFor(const SymbolizedProfile& symbolized) {
    SampleFilter& filter = selection_.filter;
    EventId event = defaultEvent(symbolized.profile);
    attempt(request_.required.event, [&] { event = chooseEvent(symbolized.profile, selection_.event); });
    attempt(request_.required.filter, [&] {
      if (!filter.function.empty() && functionsNamed(symbolized.frames, filter.function).empty())
        throw withLikelyCause(unsampledFunctionError(symbolized.frames, filter.function), symbolized);
    });
    attempt(request_.required.filter, [&] {
      for (const std::string& name : filter.without)
        if (!name.starts_with('@') && !name.starts_with('#') &&
            functionsNamed(symbolized.frames, name).empty())
          throw withLikelyCause(unsampledFunctionError(symbolized.frames, name), symbolized);
    });
    std::vector<EventId> moreEvents = moreEventsBeside(event, symbolized.profile);
    attempt(request_.required.filter, [&] {
      const std::optional<TimeRange> time = std::exchange(filter.time, std::nullopt);
      if (time) requireTimes(symbolized.profile, event);
      filter.time = time;
    });
    if (filter.time)
      std::erase_if(moreEvents, [&](EventId more) { return symbolized.profile.events[more].lacksTimes; });
    return {.event = event, .filter = filter, .moreEvents = moreEvents};
  }

  std::vector<EventId> moreEventsBeside(EventId event, const Profile& profile) {
    std::vector<EventId> events;
    const auto add = [&](EventId more) {
      if (more != event && std::ranges::count(events, more) == 0) events.push_back(more);
    };
    for (const std::string& name : selection_.moreEvents)
      attempt(request_.required.event, [&] { add(chooseEvent(profile, name)); });
    if (const auto waiting = waitingEventOf(profile);
        waiting && request_.showsWaits && selection_.event.empty() && events.empty())
      add(*waiting);
    return events;
  }

  std::shared_ptr<const Snapshot> snapshotOf(const RunPointer& run, const Summing& summing) const {
    Snapshot snapshot = takeSnapshot(run, summing);
    snapshot.problems.insert(snapshot.problems.begin(), problems_.begin(), problems_.end());
    return std::make_shared<const Snapshot>(std::move(snapshot));
  }

  RunPointer baselineAt(const std::vector<std::filesystem::path>& paths) const {
    for (const RunPointer& run : {shown_.comparison ? shown_.comparison->before().run : nullptr, previous_})
      if (wasLoadedFor(run, paths) && run->identities == identitiesOf(paths)) return reused(run);
    return load(paths);
  }

  /// Returns the previous run from memory, unless perf has kept a later one that was never loaded.
  RunPointer previousRun() {
    std::vector<std::filesystem::path> paths = selection_.profiles;
    std::ranges::transform(paths, paths.begin(), fileOfRunBefore);
    const std::optional<FileIdentity> kept = profileIdentity(paths.front());
    if (previous_ && (!kept || kept->modified <= previous_->identities.front().value_or(*kept).modified))
      return previous_ = reused(previous_);
    if (!kept)
      throw Error("there is no previous run to compare with, and no {}", paths.front().filename().string())
          .withRemedy("record once more");
    return baselineAt(paths);
  }

  const Reload& request_;
  Selection& selection_;
  const Shown& shown_;
  Resolver& resolver_;
  SourceHistory& history_;
  const Job& job_;
  RunPointer previous_;
  std::vector<Problem> problems_;
};

}  // namespace

Shown reload(Reload& request, const Shown& shown, Resolver& resolver, SourceHistory& history,
             const Job& job) {
  return Reloading(request, shown, resolver, history, job).run();
}

Error noProfileError() {
  return Error("no profile is loaded").withRemedy("record one with `heatline record ./app`");
}

Problem failureProblem(const std::exception& error) {
  const auto sentence = [](std::string text) {
    // A leading path is not capitalised.
    if (!text.empty() && text.substr(0, text.find(' ')).find_first_of("./") == text.npos)
      text[0] = static_cast<char>(std::toupper(static_cast<uint8_t>(text[0])));
    return text.empty() ? text : text + ".";
  };
  const auto* known = dynamic_cast<const Error*>(&error);
  return {Reason::LoadFailed, sentence(known != nullptr ? known->cause() : error.what()),
          sentence(known != nullptr ? known->remedy() : ""), std::nullopt, Severity::Error};
}

}  // namespace heatline
