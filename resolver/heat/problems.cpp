#include "resolver/heat/problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace heatline {
namespace {

/// What a problem is about.
enum class Subject : uint8_t {
  SystemCode,
  /// Some instructions or source files of a binary that is not the system's.
  PartOfProgram,
  WholeProgram,
};

/// Rates the gaps in one Heat.
class Severities {
public:
  Severities(const SymbolizedProfile& symbolized, const Heat& heat)
      : hasOwnLines_(heat.own), couldHaveBuildIds_(symbolized.profile.format == Format::PerfData) {
    for (const ObjectId id : heat.objects.ids())
      hasProgram_ |= heat.objects[id].onStack && !symbolized.objects[id].isSystem;
  }

  Severity of(Reason reason, Subject subject, double share) const {
    using enum Reason;
    const Severity byShare = share >= 0.01 ? Severity::Warning : Severity::Note;
    // The user asked for what failed here.
    if (reason == DownloadFailed || reason == UnusableKallsyms) return Severity::Warning;
    if (reason == NoLine || (reason == UnverifiedBinary && !couldHaveBuildIds_)) return Severity::Note;
    // Without a program of the user's own, the system's code is what was profiled.
    if (subject == Subject::SystemCode) return hasProgram_ ? Severity::Note : byShare;
    switch (reason) {
    case BuildIdMismatch:
    case BinaryChanged: return Severity::Error;
    case BinaryMissing:
    case BadBinary:
    case NoDebugInfo:
      return !hasOwnLines_ && (subject == Subject::WholeProgram || share >= 0.5) ? Severity::Error : byShare;
    case NamesOnly:
    case SourceMissing: return hasOwnLines_ && subject != Subject::WholeProgram ? Severity::Note : byShare;
    case NoWaitStacks:
    case Unmapped: return byShare;
    default: return Severity::Warning;
    }
  }

private:
  bool hasOwnLines_, couldHaveBuildIds_, hasProgram_ = false;
};

/// A problem that several objects or files share. Its text is that of the costliest one.
class ProblemGroups {
public:
  /// `variant` tells apart the problems of one reason that have different remedies. An empty `path` is for a
  /// cause that names no file.
  void add(const Problem& problem, Subject subject, const std::string& variant, const std::string& path,
           const Count& count) {
    groups_[{problem.reason, subject, variant}].push_back({problem, path, count});
  }

  void appendTo(std::vector<Problem>& problems, const Count& all, const Severities& severities) {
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
      const auto& [reason, subject, variant] = key;
      const double share = shareOf(count, all);
      const Problem& costliest = members.front().problem;
      problems.push_back(
          {reason, cause, costliest.remedy, share,
           costliest.severity == Severity::Note ? Severity::Note : severities.of(reason, subject, share)});
    }
  }

private:
  struct Member {
    Problem problem;
    std::string path;
    Count count;
  };
  std::map<std::tuple<Reason, Subject, std::string>, std::vector<Member>> groups_;
};

void addObjectProblem(const Problem& problem, const Object& object, Subject subject, const Count& count,
                      ProblemGroups& groups) {
  using enum Reason;
  const bool namesNoFile =
      std::ranges::count(std::array{NoLine, JitCode, NamesOnly, NoWaitStacks, KernelHidden}, problem.reason) >
      0;
  const int variant =
      problem.reason == Unmapped || problem.reason == JitCode ? static_cast<int>(object.kind) : 0;
  if (object.kind == Object::Kind::Unmapped || problem.reason == NoLine || problem.reason == NamesOnly)
    subject = Subject::PartOfProgram;
  groups.add(problem, subject, std::to_string(variant), namesNoFile ? "" : object.path, count);
}

void addObjectProblems(const SymbolizedProfile& symbolized, const Heat& heat, ProblemGroups& groups) {
  for (const ObjectId id : symbolized.objects.ids()) {
    const ObjectFindings& findings = symbolized.objects[id];
    const ObjectHeat& object = heat.objects[id];
    const auto add = [&](const Problem& problem, Subject subject, const Count& count) {
      addObjectProblem(problem, symbolized.profile.objects[id],
                       findings.isSystem ? Subject::SystemCode : subject, count, groups);
    };
    // A system library that only calls others is not reported, but the user's own program is.
    const bool matters = object.self || (object.onStack && !findings.isSystem);
    for (const Problem& problem : findings.problems)
      if (matters) add(problem, Subject::WholeProgram, object.self);
    for (const auto* counts : {&object.unresolved, &object.caveats})
      for (const auto& [reason, count] : *counts)
        if (const auto problem = findings.partProblems.find(reason); problem != findings.partProblems.end())
          add(problem->second, Subject::PartOfProgram, count);
  }
}

void addSourceProblems(const SymbolizedProfile& symbolized, const Heat& heat, ProblemGroups& groups) {
  const Frames& frames = symbolized.frames;
  std::map<FileId, Count> absent;
  for (const LineId line : frames.lines.ids())
    if (const FileId file = frames.lines[line].file; !frames.files[file].found && heat.lines[line].total)
      absent[file] += heat.lines[line].self;
  std::vector<bool> isInProgram(frames.files.size());
  for (const LocationId location : frames.chains.ids())
    if (const LineId line = frames.at(location).front().line;
        line != noId<LineId> && !symbolized.objects[symbolized.profile.locations[location].object].isSystem)
      isInProgram[indexOf(frames.lines[line].file)] = true;
  for (const auto& [id, count] : absent) {
    const SourceFile& file = frames.files[id];
    const Subject subject = file.isDeleted             ? Subject::WholeProgram
                            : isInProgram[indexOf(id)] ? Subject::PartOfProgram
                                                       : Subject::SystemCode;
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
          subject, folderOf(file.path), file.path, count);
    } else if (!file.rivals.empty()) {
      groups.add({Reason::SourceAmbiguous,
                  fmt::format("The source file {} might be {}, but nothing shows that it is.", file.path,
                              fmt::join(file.rivals, " or ")),
                  fmt::format("If it is, say so with --source-map {}={} (the sourceMap setting).",
                              folderOf(file.path), folderOf(file.rivals.front()))},
                 Subject::PartOfProgram, folderOf(file.path) + "=" + folderOf(file.rivals.front()), file.path,
                 count);
    } else if (count) {
      groups.add({Reason::SourceMissing, fmt::format("The source file {} is not on this machine.", file.path),
                  "Its lines are counted all the same. To see their text, name its folder with --source-map "
                  "FROM=TO (the sourceMap setting)."},
                 subject, "", file.path, count);
    }
  }
}

std::optional<Problem> fewSamplesOf(const Profile& profile, EventId event) {
  // Waits and allocations are measured, not sampled.
  if (const Event& chosen = profile.events[event];
      (!chosen.hasSampleCounts || chosen.isWait || chosen.isExact) && !profile.tallies.empty())
    return std::nullopt;
  int64_t samples = 0;
  for (const Tally& tally : profile.tallies) {
    // In a difference of two profiles, negative counts are samples too.
    if (profile.includes(event, tally.event)) samples += std::abs(tally.count.samples);
    if (samples >= enoughSamples) return std::nullopt;
  }
  const std::string ofEvent = profile.events.size() > 1 ? " of " + profile.events[event].plainName() : "";
  const bool isPerf = profile.format == Format::PerfData || profile.format == Format::PerfScript;
  return Problem{Reason::FewSamples,
                 samples == 0
                     ? fmt::format("The recording has no samples{}.", ofEvent)
                     : fmt::format("The recording has only {} sample{}{}, too few for shares to be trusted.",
                                   samples, samples == 1 ? "" : "s", ofEvent),
                 fmt::format("Record a longer run, or at a higher rate{}.",
                             isPerf ? " (heatline record -F 10000)" : "")};
}

/// Lists the busiest few values of one field of the threads, such as "12, 15 and 3 more".
template <class Field>
std::string busiestValues(const Profile& profile, EventId event, Field field) {
  std::map<std::string, int64_t> weights;
  for (const Tally& tally : profile.tallies)
    if (profile.includes(event, tally.event))
      weights[fmt::to_string(profile.threads[tally.thread].*field)] += tally.count.weight;
  std::vector<std::string> values;
  for (const auto& [value, weight] : weights)
    if (!value.empty() && value != "0") values.push_back(value);
  std::ranges::stable_sort(values, std::greater(), [&](const std::string& value) { return weights[value]; });
  const size_t named = std::min<size_t>(values.size(), 8);
  if (named == 0) return "not recorded";
  return fmt::format("{}{}", fmt::join(std::span(values).first(named), ", "),
                     values.size() > named ? fmt::format(" and {} more", values.size() - named) : "");
}

}  // namespace

Error withLikelyCause(const Error& error, const SymbolizedProfile& symbolized) {
  using enum Reason;
  constexpr std::array hidingCode{BuildIdMismatch, BinaryChanged, BinaryMissing, BadBinary, NoDebugInfo};
  for (const ObjectFindings& findings : symbolized.objects)
    for (const Problem& problem : findings.problems)
      if (!findings.isSystem && std::ranges::count(hidingCode, problem.reason) > 0)
        return Error("{}. {} {}", error.cause(), problem.cause, problem.remedy);
  return error;
}

Problem emptyFilterProblem(const Profile& profile, EventId event, const SampleFilter& filter) {
  std::vector<std::string> facts;
  const auto add = [&](const char* what, auto field) {
    facts.push_back(fmt::format("The profile's {} are {}.", what, busiestValues(profile, event, field)));
  };
  if (!filter.command.empty()) add("commands", &Thread::command);
  if (filter.pid) add("processes", &Thread::pid);
  if (filter.tid) add("threads", &Thread::tid);
  if (filter.time)
    facts.push_back(
        fmt::format("Its last sample is at {:.3f} s.", static_cast<double>(profile.duration) / 1e9));
  return {Reason::EmptyFilter, "No sample passes the filter.",
          facts.empty() ? "Choose another filter or event." : fmt::to_string(fmt::join(facts, " ")),
          std::nullopt, Severity::Error};
}

std::vector<Problem> problemsOf(const SymbolizedProfile& symbolized, const Heat& heat) {
  std::vector<Problem> problems = symbolized.profile.problems;
  if (symbolized.profile.events[heat.event].isWait)
    std::erase_if(problems, [](const Problem& problem) { return problem.reason == Reason::MostlyWaiting; });
  if (const auto few = fewSamplesOf(symbolized.profile, heat.event)) problems.push_back(*few);
  const auto ofRecording = std::ssize(problems);
  ProblemGroups groups;
  addObjectProblems(symbolized, heat, groups);
  addSourceProblems(symbolized, heat, groups);
  groups.appendTo(problems, heat.all, Severities(symbolized, heat));
  std::ranges::stable_sort(problems.begin() + ofRecording, problems.end(), std::greater(), &Problem::share);
  // Stacks end early in a binary that is not there, which needs no warning of its own.
  if (std::ranges::count(problems, Severity::Error, &Problem::severity) > 0)
    for (Problem& problem : problems)
      if (problem.reason == Reason::StacksCutShort) problem.severity = Severity::Note;
  return problems;
}

}  // namespace heatline
