#include "resolver/heat/owners.h"

#include <doctest/doctest.h>

namespace heatline {
namespace {

struct MadeClaim {
  const char* function;
  Line definition;
  int64_t samples;
};

constexpr FileId sameFile{0}, otherFile{1};

/// Each function has one instruction, on line 50 of the same file.
std::string ownerAmong(const std::vector<MadeClaim>& claims) {
  SymbolizedProfile symbolized;
  Profile& profile = symbolized.profile;
  Frames& frames = symbolized.frames;
  const ObjectId object = profile.objects.add({});
  symbolized.objects.add({});
  profile.events.add({});
  const ThreadId thread = profile.threads.add({});
  frames.files.add({});
  frames.files.add({});
  const LineId line = frames.lines.add({sameFile, 50});
  for (const auto& [name, definition, samples] : claims) {
    frames.chains.add({static_cast<uint32_t>(frames.all.size()), 1});
    frames.all.push_back({frames.functions.add({name, frames.lines.add(definition)}), line});
    const StackId stack = profile.stacks.add({noId<StackId>, profile.locations.add({.object = object})});
    profile.tallies.push_back({EventId{0}, thread, stack, {samples, samples}});
  }
  symbolized.tree = StackTree(profile.stacks, profile.locations.size());
  return frames.functions[ownersOfLines(symbolized, sumUp(symbolized, EventId{0}, {}))[line]].symbol;
}

}  // namespace

TEST_CASE("a line belongs to the function around its lambda, and to the hottest instance") {
  CHECK(ownerAmong({{"lambda", {sameFile, 50}, 70}, {"outer", {sameFile, 40}, 30}}) == "outer");
  CHECK(ownerAmong({{"f<int>", {sameFile, 40}, 30}, {"f<char>", {sameFile, 40}, 70}}) == "f<char>");
}

TEST_CASE("a line does not go to a function that a few of its instructions were misfiled under") {
  const MadeClaim own{"own", {sameFile, 48}, 700};
  for (const MadeClaim& stray :
       {MadeClaim{"earlier", {sameFile, 10}, 3}, MadeClaim{"later", {sameFile, 60}, 900},
        MadeClaim{"elsewhere", {otherFile, 10}, 900}}) {
    CHECK(ownerAmong({stray, own}) == "own");
    CHECK(ownerAmong({own, stray}) == "own");
  }
}

}  // namespace heatline
