#include "resolver/profile/perf/replay/sample_batch.h"

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>

namespace heatline::perf {

TEST_CASE("batches of any size give each stack one node and each thread's samples one tally") {
  using Path = std::vector<LocationId>;
  std::mt19937 random(3);
  for (const uint32_t locations : {1, 3, 40}) {
    ProfileBuilder builder(Format::PerfData);
    SampleBatch batch(builder);
    const auto pathOf = [&](StackId id) {
      Path path;
      for (; id != noId<StackId>; id = builder.profile().stacks[id].caller)
        path.push_back(builder.profile().stacks[id].location);
      return path;
    };

    std::map<std::pair<ThreadId, Path>, int64_t> expected, counted;
    std::set<Path> endings;
    for (int sample = 0; sample < 3000; ++sample) {
      Path path(1 + random() % 7);
      for (LocationId& location : path) location = static_cast<LocationId>(random() % locations);
      const auto thread = static_cast<ThreadId>(random() % 3);
      const uint32_t weight = random() % 100;
      batch.add(path, std::array{Share{EventId{0}, weight, false}}, thread, std::nullopt);
      if (random() % 100 == 0) REQUIRE(pathOf(batch.flush()) == path);
      expected[{thread, path}] += weight;
      for (auto frame = path.begin(); frame != path.end(); ++frame) endings.emplace(frame, path.end());
    }
    batch.flush();

    for (const Tally& tally : builder.profile().tallies)
      counted[{tally.thread, pathOf(tally.stack)}] = tally.count.weight;
    CHECK(counted == expected);
    CHECK(builder.profile().tallies.size() == expected.size());
    CHECK(builder.profile().stacks.size() == endings.size());
  }
}

}  // namespace heatline::perf
