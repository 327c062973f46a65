#include "server/views/runs.h"

#include <fmt/format.h>

#include "resolver/heat/events.h"
#include "resolver/support/error.h"
#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {
namespace {

std::string fetchedNumberLabel(int64_t number, const Fetch& fetch) {
  if (const auto named = fetch.enumerators.find(number); named != fetch.enumerators.end())
    return printable(named->second);
  if (fetch.kind == Fetch::Kind::Boolean && (number == 0 || number == 1))
    return number != 0 ? "true" : "false";
  if (fetch.kind == Fetch::Kind::Pointer)
    return number == 0 ? "null" : fmt::format("{:#x}", static_cast<uint64_t>(number));
  return fetch.isSigned ? std::to_string(number) : std::to_string(static_cast<uint64_t>(number));
}

int64_t knownRunsOf(const FetchedValues& values) {
  int64_t known = values.untracked;
  for (const auto& [number, times] : values.numbers) known += times;
  for (const auto& [text, times] : values.texts) known += times;
  return known;
}

std::string timesLabel(int64_t runs, bool isLowerBound) {
  if (isLowerBound)
    return runs == 0 ? "runs unknown: hits were lost"
                     : fmt::format("ran at least {} times: hits were lost", numberLabel(runs));
  return runs == 0 ? "never ran" : runs == 1 ? "ran once" : fmt::format("ran {} times", numberLabel(runs));
}

std::optional<std::string> warningFor(const ViewContext& view, const CallTarget& target) {
  constexpr double veryHot = 0.1;
  const Heat& heat = view.snapshot.heat;
  Count spent = target.line != noId<LineId> ? heat.lines[target.line].withInlined : Count();
  for (const FunctionId id : target.functions)
    if (target.line == noId<LineId>) spent += heat.functions[id].withInlined;
  const double share = view.share(spent);
  if (share < veryHot || !measuresCpuTime(view.snapshot.event())) return std::nullopt;
  return fmt::format(
      "This code has {} of the profile, so it may run millions of times. Each hit of a probe costs about 5 "
      "µs, which can slow the program a thousandfold.",
      percentLabel(share));
}

}  // namespace

std::map<uint32_t, const LineRuns*> runsIn(const ViewContext& view, const std::string& path) {
  std::map<uint32_t, const LineRuns*> lines;
  if (view.runs == nullptr) return lines;
  const RunCounts& counts = view.runs->counts;
  const auto file = std::ranges::find(counts.files, path, &SourceFile::path);
  const bool isProbed = view.runs->source->symbolized->profile.hasProbes();
  // A library's header also has copies in binaries that callgrind's counts were not looked at for.
  if (file == counts.files.end() || (!isProbed && !file->own)) return lines;
  for (const LineRuns& line : std::ranges::equal_range(
           counts.lines, static_cast<size_t>(file - counts.files.begin()), {}, &LineRuns::file))
    if (const auto today = view.placementOf(*file).lineOf(line.line, line.placed);
        today && (isProbed || line.whyNot == Uncountable::None))
      lines.emplace(*today, &line);
  return lines;
}

std::string uncountableReason(Uncountable reason) {
  switch (reason) {
  case Uncountable::Unrolled: return "unrolled, or a macro";
  case Uncountable::Vectorised: return "vectorised";
  case Uncountable::Merged: return "merged with other code";
  case Uncountable::NoCode: return "optimised away or moved";
  case Uncountable::NoMarks: return "optimised without statement marks";
  case Uncountable::LoopHead: return "the loop's start has no code";
  case Uncountable::NoProbe: return "its first instruction cannot be counted";
  case Uncountable::PartlyRecorded: return "not all of its probes were recorded";
  case Uncountable::None: break;
  }
  return "";
}

std::string runsLabel(const ViewContext& view, const LineRuns& line, const LineStats* row) {
  constexpr size_t mostVariables = 3;
  const bool isExact = line.whyNot == Uncountable::None && !view.runs->counts.isIncomplete;
  std::vector<std::string> parts{line.whyNot == Uncountable::None
                                     ? timesLabel(line.runs, !isExact)
                                     : "runs unknown: " + uncountableReason(line.whyNot)};
  const Snapshot& snapshot = view.snapshot;
  if (isExact && line.runs > 0 && row != nullptr && snapshot.event().unit == "nanoseconds" &&
      snapshot.filter == SampleFilter() && row->sums.total.samples >= enoughSamples / 10 &&
      view.runs->isOfSameWork) {
    const double each = static_cast<double>(row->sums.total.weight) / static_cast<double>(line.runs);
    parts.push_back((each < 10 ? fmt::format("{:.1f} ns", each) : weightLabel(each, "nanoseconds")) +
                    " per run");
  }
  // An address says little, so other values come first.
  const size_t before = parts.size();
  for (const bool isPointer : {false, true})
    for (const VariableValues& variable : line.values)
      if (const std::string values = valuesLabel(variable);
          !values.empty() && (variable.fetch.kind == Fetch::Kind::Pointer) == isPointer &&
          parts.size() < before + (isPointer ? 1 : mostVariables))
        parts.push_back(printable(variable.fetch.name) + " " + values);
  return fmt::to_string(fmt::join(parts, " · "));
}

std::vector<CommonValue> commonestOf(const VariableValues& variable, size_t limit) {
  std::vector<CommonValue> values;
  const auto offer = [&](int64_t times, auto make) {
    // A value that came too late to be tracked may have had all the untracked runs.
    if (times <= variable.values.untracked || (values.size() == limit && times <= values.back().times))
      return;
    values.insert(std::ranges::upper_bound(values, times, std::greater(), &CommonValue::times), make());
    if (values.size() > limit) values.pop_back();
  };
  for (const auto& entry : variable.values.numbers)
    offer(entry.second, [&] {
      return CommonValue{fetchedNumberLabel(entry.first, variable.fetch), entry.first, "", entry.second};
    });
  for (const auto& entry : variable.values.texts)
    offer(entry.second, [&] {
      return CommonValue{'"' + cutEnd(printable(entry.first), 40) + '"', std::nullopt, entry.first,
                         entry.second};
    });
  return values;
}

std::string valuesLabel(const VariableValues& variable) {
  const FetchedValues& values = variable.values;
  const Fetch& fetch = variable.fetch;
  if (values.range && fetch.kind == Fetch::Kind::Number && fetch.enumerators.empty()) {
    const auto [least, greatest] = *values.range;
    return (least == greatest
                ? fetchedNumberLabel(least, fetch)
                : fetchedNumberLabel(least, fetch) + "…" + fetchedNumberLabel(greatest, fetch)) +
           (knownRunsOf(values) < variable.runs ? " where known" : "");
  }
  const std::vector<CommonValue> commonest = commonestOf(variable, 1);
  if (commonest.empty()) return "";
  const int64_t percent = commonest.front().times * 100 / std::max<int64_t>(variable.runs, 1);
  return commonest.front().label + (percent >= 100 ? ""
                                    : percent == 0 ? " <1%"
                                                   : fmt::format(" {}%", percent));
}

std::string missingValuesLabel(const VariableValues& variable) {
  const int64_t known = knownRunsOf(variable.values), failed = variable.values.failedReads,
                other = variable.runs - known - failed;
  std::vector<std::string> parts;
  if (failed > 0) parts.push_back(fmt::format("could not be read in {} runs", numberLabel(failed)));
  const std::string reason = variable.whyNot.empty() ? "it was not fetched" : variable.whyNot;
  if (other > 0)
    parts.push_back(known + failed == 0 ? reason : fmt::format("in {} runs {}", numberLabel(other), reason));
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string valuesDetail(const VariableValues& variable) {
  constexpr size_t mostValues = 5;
  std::vector<std::string> commonest, parts;
  for (const CommonValue& value : commonestOf(variable, mostValues))
    commonest.push_back(fmt::format("{} ×{}", value.label, numberLabel(value.times)));
  if (variable.fetch.kind == Fetch::Kind::Number && variable.values.numbers.size() > mostValues)
    parts.push_back(valuesLabel(variable));
  parts.insert(parts.end(), {fmt::to_string(fmt::join(commonest, ", ")), missingValuesLabel(variable)});
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, "; "));
}

std::optional<std::string> hotProbeWarning(const ViewContext& view, const std::string& path, uint32_t line,
                                           bool wholeFunction) try {
  const FileStats* file = view.file(path);
  if (file == nullptr) return std::nullopt;
  const auto isHead = [&](FunctionId id) { return view.locationOf(id).line == line; };
  const LineStats* row = view.rowAt(*file, line);
  const bool hasSamples = row != nullptr && row->id != noId<LineId>;
  if (!wholeFunction && !hasSamples && std::ranges::none_of(file->functions, isHead)) return std::nullopt;
  CallTarget target = targetAt(view, path, line);
  if (wholeFunction) target.line = noId<LineId>;
  return warningFor(view, target);
} catch (const Error&) {
  return std::nullopt;
}

std::optional<std::string> hotProbeWarning(const ViewContext& view, const std::string& function) try {
  return warningFor(view, targetNamed(view, function));
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace heatline
