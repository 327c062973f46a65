#include "server/compare/drift.h"

#include <fmt/format.h>

#include <algorithm>

namespace heatline {
namespace {

/// Whether a build that takes a part of this run's time is not in the other run.
bool hasBuildOfItsOwn(const Profile& profile, const Heat& heat, const Profile& other) {
  for (const ObjectId id : profile.objects.ids()) {
    const BuildId& build = profile.objects[id].buildId;
    const auto isSame = [&](const Object& object) { return object.buildId.matches(build); };
    if (!build.empty() && shareOf(heat.objects[id].self, heat.all) >= 0.01 &&
        std::ranges::none_of(other.objects, isSame))
      return true;
  }
  return false;
}

/// The hot rows that are untouched.
std::vector<const LineRow*> witnessesIn(const Snapshot& snapshot) {
  constexpr double hotShare = 0.005;
  std::vector<const LineRow*> rows;
  for (const auto& [path, file] : snapshot.files)
    for (const LineRow& row : file.lines)
      if (row.standing == Standing::Untouched && row.id != noId<LineId> &&
          std::max(shareOf(row.sums.total, snapshot.heat.all),
                   shareOf(row.baseline.total, snapshot.baseline->heat.all)) >= hotShare)
        rows.push_back(&row);
  return rows;
}

Drift measuredDrift(const Snapshot& snapshot, double scale) {
  const std::vector<const LineRow*> witnesses = witnessesIn(snapshot);
  // A caller's total would pass a part of a real change off as drift.
  std::vector<bool> hasChanged(snapshot.frames().lines.size());
  for (const LineRow* row : witnesses)
    hasChanged[indexOf(row->id)] = partBeyondNoise(row->baseline.self, row->sums.self, scale) > mostDrift;
  hasChanged = linesAbove(snapshot.recording(), snapshot.heat, hasChanged);

  std::vector<double> parts;
  for (const LineRow* row : witnesses) {
    if (hasChanged[indexOf(row->id)]) continue;
    double& part = parts.emplace_back(partBeyondNoise(row->baseline.total, row->sums.total, scale));
    for (const auto sum : {&Sums::self, &Sums::withInlined, &Sums::own})
      if (const double beyond = partBeyondNoise(row->baseline.*sum, row->sums.*sum, scale);
          beyond <= mostDrift)
        part = std::max(part, beyond);
  }
  return driftAmong(std::move(parts));
}

}  // namespace

EditReach reachOfEdits(const Snapshot& now, const Recording& old, const Heat& oldHeat, LineMatcher& matcher) {
  std::vector<bool> edited;
  for (const Function& function : old.frames.functions) edited.push_back(matcher.isEdited(function));
  bool hasChanged = hasBuildOfItsOwn(old.profile, oldHeat, now.recording().profile) ||
                    hasBuildOfItsOwn(now.recording().profile, now.heat, old.profile);
  for (const FileId file : old.frames.files.ids()) hasChanged = hasChanged || matcher.isEdited(file);
  if (hasChanged && std::ranges::count(edited, true) == 0) edited.flip();
  return reachOf(old, oldHeat, edited);
}

std::optional<Problem> settleDrift(Snapshot& snapshot, std::optional<double> given) {
  Baseline& baseline = *snapshot.baseline;
  if (given) {
    baseline.drift = baseline.driftOfShares = {*given / 100, *given / 100};
    return std::nullopt;
  }
  baseline.drift = measuredDrift(snapshot, 1);
  // Shares hide a drift that all lines have. They also move when another line changes, which is none.
  const Drift ofShares = measuredDrift(snapshot, shareOf(snapshot.heat.all, baseline.heat.all));
  baseline.driftOfShares = {std::min(ofShares.usual, baseline.drift.usual),
                            std::min(ofShares.furthest, baseline.drift.furthest)};
  if (baseline.drift.furthest <= leastDrift) return std::nullopt;
  return Problem{
      Reason::RunsDrift,
      fmt::format("Lines that no edit reaches differ by up to {:.0f}% between the two runs, beyond sampling "
                  "noise. That is put down to the machine, and not shown as a change.",
                  baseline.drift.furthest * 100),
      "Record on a quieter machine or, if the runs did different work, use --drift 10 (the drift setting)."};
}

}  // namespace heatline
