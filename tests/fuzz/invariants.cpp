#include "tests/fuzz/invariants.h"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "resolver/profile/limits.h"
#include "resolver/profile/merge.h"
#include "resolver/profile/read.h"
#include "resolver/profile/write.h"
#include "resolver/support/hash.h"
#include "tests/fuzz/require.h"

namespace heatline::fuzz {
namespace {

template <class Id, class Row>
bool has(const Table<Id, Row>& table, Id id) {
  return indexOf(id) < table.size();
}

using Keys = std::vector<std::array<uint64_t, 2>>;

bool areDistinct(Keys keys) {
  std::ranges::sort(keys);
  return std::ranges::adjacent_find(keys) == keys.end();
}

void checkLocations(const Profile& profile) {
  Keys keys;
  for (const Location& location : profile.locations) {
    require(has(profile.objects, location.object), "a location's object exists");
    require(location.recorded == noId<RecordedFramesId> || has(profile.recordedFrames, location.recorded),
            "a location's description exists");
    keys.push_back({pack(location.object, location.recorded), location.position});
  }
  require(areDistinct(keys), "equal locations have one id");
}

void checkStacks(const Profile& profile) {
  Keys keys;
  Table<StackId, size_t> depths;
  for (const StackNode& node : profile.stacks) {
    require(has(profile.locations, node.location), "a stack's location exists");
    const bool isOutermost = node.caller == noId<StackId>;
    require(isOutermost || has(depths, node.caller), "callers come before callees");
    const size_t depth = isOutermost ? 1 : depths[node.caller] + 1;
    require(depth <= limits::stackDepth, "no stack is deeper than the limit");
    depths.add(depth);
    keys.push_back({pack(node.caller, node.location), 0});
  }
  require(areDistinct(keys), "equal stacks have one id");
}

void checkTallies(const Profile& profile) {
  Keys keys;
  for (const Tally& tally : profile.tallies) {
    require(has(profile.events, tally.event), "a tally's event exists");
    require(has(profile.threads, tally.thread), "a tally's thread exists");
    require(has(profile.stacks, tally.stack), "a tally's stack exists");
    keys.push_back({pack(tally.event, tally.thread), pack(tally.stack, tally.waker)});
    require(tally.waker == noId<StackId> || has(profile.stacks, tally.waker), "a tally's waker exists");
  }
  require(areDistinct(keys), "there is one tally for an event, thread and stack");
}

Count firstEventTotal(const Profile& profile) {
  Count total;
  for (const Tally& tally : profile.tallies)
    if (tally.event == EventId{0}) total += tally.count;
  return total;
}

int64_t weightIn(const std::ostringstream& exported, const Profile& original) {
  Input input = Input::fromBytes(exported.str());
  const Profile profile = readProfile(input);
  std::set<Reason> expected, found;
  for (const Problem& problem : original.problems)
    if (problem.leavesIncomplete()) expected.insert(problem.reason);
  for (const Problem& problem : profile.problems) found.insert(problem.reason);
  require(found == expected, "an export has no problems but those that left its profile incomplete");
  return firstEventTotal(profile).weight;
}

}  // namespace

void checkModel(const Profile& profile) {
  std::set<std::string> names;
  for (const Event& event : profile.events)
    require(names.insert(event.name).second, "event names are unique");
  checkLocations(profile);
  checkStacks(profile);
  checkTallies(profile);
  for (const Mapping& mapping : profile.mappings)
    require(has(profile.objects, mapping.object), "a mapping's object exists");
  for (const Problem& problem : profile.problems) {
    require(problem.cause.ends_with('.') && problem.remedy.ends_with('.'), "a problem is whole sentences");
    require(!problem.share || (*problem.share >= 0 && *problem.share <= 1), "a share is from 0 to 1");
  }
}

void checkWeightIsKept(const Profile& profile) {
  if (profile.events.empty()) return;
  const Count total = firstEventTotal(profile);

  const Profile merged = merge(std::array{profile, profile});
  checkModel(merged);
  Count twice = total;
  require(firstEventTotal(merged) == (twice += total), "a profile merged with itself counts twice");

  std::ostringstream pprof, folded;
  writePprof(profile, pprof);
  require(weightIn(pprof, profile) == total.weight, "a pprof export has all the weight");
  writeFolded(profile, EventId{0}, folded);
  require(weightIn(folded, profile) == total.weight, "a folded export has all the weight");
}

}  // namespace heatline::fuzz
