#include "resolver/heat/problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace heatline {
namespace {

/// A problem that several objects or files share. Its text is that of the costliest one.
class ProblemGroups {
public:
  /// `variant` tells apart the problems of one reason that have different remedies. An empty `path` is for a
  /// cause that names no file.
  void add(const Problem& problem, const std::string& variant, const std::string& path, const Count& count) {
    groups_[{problem.reason, variant}].push_back({problem, path, count});
  }

  void appendTo(std::vector<Problem>& problems, const Count& all) {
    for (auto& [key, members] : groups_) {
      std::ranges::stable_sort(members, std::greater(),
                               [](const Member& member) { return member.count.weight; });
      Count count;
      std::vector<std::string> others;
      for (const Member& member : members) {
        count += member.count;
        if (member.path != members.front().path && !member.path.empty())
          others.push_back(std::filesystem::path(member.path).filename());
      }
      std::string cause = members.front().problem.cause;
      const size_t named = std::min<size_t>(others.size(), 3);
      if (named > 0)
        cause += fmt::format(" The same goes for {}{}.", fmt::join(std::span(others).first(named), ", "),
                             others.size() > named ? fmt::format(" and {} more", others.size() - named) : "");
      problems.push_back({key.first, cause, members.front().problem.remedy, shareOf(count, all)});
    }
  }

private:
  struct Member {
    Problem problem;
    std::string path;
    Count count;
  };
  std::map<std::pair<Reason, std::string>, std::vector<Member>> groups_;
};

void addObjectProblem(const Problem& problem, const Object& object, bool isSystem, const Count& count,
                      ProblemGroups& groups) {
  using enum Reason;
  const bool namesNoFile =
      std::ranges::count(std::array{NoLine, JitCode, NamesOnly, KernelHidden}, problem.reason) > 0;
  const int variant = problem.reason == Unmapped || problem.reason == JitCode ? static_cast<int>(object.kind)
                      : problem.reason == NoDebugInfo && isSystem             ? 1
                                                                              : 0;
  groups.add(problem, std::to_string(variant), namesNoFile ? "" : object.path, count);
}

void addObjectProblems(const SymbolizedProfile& symbolized, const Heat& heat, ProblemGroups& groups) {
  for (const ObjectId id : symbolized.objects.ids()) {
    const ObjectFindings& findings = symbolized.objects[id];
    const ObjectHeat& object = heat.objects[id];
    const Object& named = symbolized.profile.objects[id];
    // A system library that only calls others is not reported, but the user's own program is.
    const bool matters = object.self || (object.onStack && !findings.isSystem);
    for (const Problem& problem : findings.problems)
      if (matters) addObjectProblem(problem, named, findings.isSystem, object.self, groups);
    for (const auto* counts : {&object.unresolved, &object.caveats})
      for (const auto& [reason, count] : *counts)
        if (const auto problem = findings.partProblems.find(reason); problem != findings.partProblems.end())
          addObjectProblem(problem->second, named, findings.isSystem, count, groups);
  }
}

void addSourceProblems(const Frames& frames, const Heat& heat, ProblemGroups& groups) {
  std::map<FileId, Count> absent;
  for (const LineId line : frames.lines.ids())
    if (const FileId file = frames.lines[line].file; !frames.files[file].found && heat.lines[line].total)
      absent[file] += heat.lines[line].self;
  for (const auto& [id, count] : absent) {
    const SourceFile& file = frames.files[id];
    const auto folderOf = [](const std::string& path) {
      return std::filesystem::path(path).parent_path().string();
    };
    if (file.isWithheld) {
      groups.add(
          {Reason::SourceWithheld,
           fmt::format("The profile names {}, which is not read: it is not named like a source file, and may "
                       "be private.",
                       file.path),
           fmt::format(
               "If it is source code, allow its folder with --source-map {0}={0} (the sourceMap setting).",
               folderOf(file.path))},
          folderOf(file.path), file.path, count);
    } else if (!file.rivals.empty()) {
      groups.add({Reason::SourceAmbiguous,
                  fmt::format("The source file {} might be {}, but nothing shows that it is.", file.path,
                              fmt::join(file.rivals, " or ")),
                  fmt::format("If it is, say so with --source-map {}={} (the sourceMap setting).",
                              folderOf(file.path), folderOf(file.rivals.front()))},
                 folderOf(file.path) + "=" + folderOf(file.rivals.front()), file.path, count);
    } else if (count) {
      groups.add({Reason::SourceMissing, fmt::format("The source file {} is not on this machine.", file.path),
                  "Its lines are counted all the same. To see their text, name its folder with --source-map "
                  "FROM=TO (the sourceMap setting)."},
                 "", file.path, count);
    }
  }
}

std::optional<Problem> fewSamplesOf(const Profile& profile, EventId event) {
  if (!profile.events[event].hasSampleCounts && !profile.tallies.empty()) return std::nullopt;
  int64_t samples = 0;
  for (const Tally& tally : profile.tallies) {
    // In a difference of two profiles, negative counts are samples too.
    if (profile.includes(event, tally.event)) samples += std::abs(tally.count.samples);
    if (samples >= enoughSamples) return std::nullopt;
  }
  const std::string ofEvent = profile.events.size() > 1 ? " of " + profile.events[event].plainName() : "";
  const bool isPerf = profile.format == Format::PerfData || profile.format == Format::PerfScript;
  return Problem{
      Reason::FewSamples,
      samples == 0 ? fmt::format("The recording has no samples{}.", ofEvent)
                   : fmt::format("The recording has only {} sample{}{}, too few for shares to be trusted.",
                                 samples, samples == 1 ? "" : "s", ofEvent),
      fmt::format("Record a longer run, or at a higher rate{}.", isPerf ? " (perf record -F 10000)" : "")};
}

}  // namespace

std::vector<Problem> problemsOf(const SymbolizedProfile& symbolized, const Heat& heat) {
  std::vector<Problem> problems = symbolized.profile.problems;
  if (const auto few = fewSamplesOf(symbolized.profile, heat.event)) problems.push_back(*few);
  const auto ofRecording = std::ssize(problems);
  ProblemGroups groups;
  addObjectProblems(symbolized, heat, groups);
  addSourceProblems(symbolized.frames, heat, groups);
  groups.appendTo(problems, heat.all);
  std::ranges::stable_sort(problems.begin() + ofRecording, problems.end(), std::greater(), &Problem::share);
  return problems;
}

}  // namespace heatline
