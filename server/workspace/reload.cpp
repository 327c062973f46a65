#include "server/workspace/reload.h"

#include <cctype>

#include "server/compare/baseline.h"

namespace heatline {
namespace {

bool wasLoadedFor(const std::shared_ptr<const Run>& run, const std::vector<std::filesystem::path>& paths,
                  const Selection& selection) {
  return run && run->recording->paths == paths && run->whereabouts == selection.whereabouts;
}

std::shared_ptr<const Run> baselineFor(const Selection& selection, bool keepTimes, const Shown& shown,
                                       const std::shared_ptr<const Run>& previous, Resolver& resolver,
                                       SourceHistory& history, const Job& job) {
  std::filesystem::path path = selection.baseline;
  if (selection.baselineIsPrevious) {
    if (previous) return previous;
    path = std::filesystem::path(selection.profiles.front()) += ".old";
    if (!profileIdentity(path))
      throw Error("there is no previous run to compare with, and no {}; record once more",
                  path.filename().string());
  }
  const auto old = shown.snapshot && shown.snapshot->baseline ? shown.snapshot->baseline->run : nullptr;
  for (const std::shared_ptr<const Run>& run : {old, previous})
    if (run && wasLoadedFor(run, {path}, selection) && run->identities.front() == profileIdentity(path))
      return run;
  return loadRun(resolver, history, {path}, keepTimes, selection.whereabouts, job);
}

}  // namespace

Shown reload(Reload& request, const Shown& shown, Resolver& resolver, SourceHistory& history,
             const Job& job) {
  Selection& selection = request.selection;
  const std::shared_ptr<const Run> current = shown.snapshot ? shown.snapshot->run : nullptr;
  const std::shared_ptr<const Run> run =
      !request.reread && wasLoadedFor(current, selection.profiles, selection)
          ? current
          : loadRun(resolver, history, selection.profiles, request.keepTimes, selection.whereabouts, job);
  const bool isNewRun = current && current->identities != run->identities;
  std::shared_ptr<const Run> previous = isNewRun ? current : shown.previous;
  // It was cleared, and is loaded again.
  if (previous && previous->identities == run->identities) previous.reset();
  SampleFilter& filter = selection.filter;
  if (isNewRun) filter.pid = filter.tid = std::nullopt;

  std::vector<Problem> problems;
  const auto attempt = [&](bool insisted, auto part) {
    try {
      part();
    } catch (const Error& error) {
      if (insisted) throw;
      problems.push_back(failureProblem(error.what()));
    }
  };
  std::string event;
  attempt(request.insisted.event, [&] {
    event = run->recording->profile.events[chooseEvent(run->recording->profile, selection.event)].name;
  });
  attempt(request.insisted.filter, [&] {
    if (!filter.function.empty() && functionsCalled(run->recording->frames, filter.function).empty())
      throw unsampledFunctionError(run->recording->frames, filter.function);
  });
  attempt(request.insisted.filter, [&] {
    const std::optional<TimeRange> time = std::exchange(filter.time, std::nullopt);
    if (time) requireTimes(run->recording->profile);
    filter.time = time;
  });
  throwIfStopped(job.stop);
  Snapshot snapshot = takeSnapshot(run, event, selection.filter, history);
  if (selection.baselineIsPrevious || !selection.baseline.empty())
    attempt(request.insisted.baseline, [&] {
      compareWith(snapshot,
                  baselineFor(selection, request.keepTimes, shown, previous, resolver, history, job),
                  selection.drift, resolver, history);
    });
  snapshot.problems.insert(snapshot.problems.begin(), problems.begin(), problems.end());
  return {std::make_shared<const Snapshot>(std::move(snapshot)), previous};
}

Error noProfileError() { return Error("no profile is loaded; record one with `perf record -g`"); }

Problem failureProblem(const std::string& message) {
  const auto sentence = [](std::string text) {
    // A path stays as it is spelled.
    if (!text.empty() && text.substr(0, text.find(' ')).find_first_of("./") == text.npos)
      text[0] = static_cast<char>(std::toupper(static_cast<uint8_t>(text[0])));
    return text.empty() ? text : text + ".";
  };
  const size_t remedy = message.rfind("; ");
  return {Reason::LoadFailed, sentence(message.substr(0, remedy)),
          sentence(remedy != message.npos ? message.substr(remedy + 2) : "")};
}

}  // namespace heatline
