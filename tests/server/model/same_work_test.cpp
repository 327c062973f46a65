#include "server/model/same_work.h"

#include <doctest/doctest.h>

#include "tests/support/scratch.h"

namespace heatline::test {
namespace {

using namespace std::chrono_literals;

/// One recording of a program named app.
struct Taken {
  std::vector<std::string> commandLine{"perf", "record", "-o", "perf.data", "--", "./app", "input.txt"};
  std::chrono::nanoseconds length = 2s;
  /// A recording without hits is a sampled one.
  int64_t hits = 0;
  std::string buildId = "0123456789abcdef";

  Run endingAt(FileTime end, const Scratch& folder) const {
    SymbolizedProfile symbolized{.paths = {folder / "perf.data"}};
    Profile& profile = symbolized.profile;
    profile.commandLine = commandLine;
    profile.elapsed = length.count();
    profile.objects.add({.path = "/app", .buildId = BuildId::fromHex(buildId)});
    symbolized.objects.add({});
    profile.tallies.push_back({profile.events.add({.name = hits > 0 ? "heatline:app_c_L12" : "cpu-clock"}),
                               profile.threads.add({.command = "app"}),
                               noId<StackId>,
                               {hits, hits}});
    return {std::make_shared<const SymbolizedProfile>(std::move(symbolized)),
            {},
            {FileIdentity{.modified = end}}};
  }
};

/// The profile ends `inputWrittenAfter` before input.txt is written, and the runs a minute after the profile.
bool agree(const Taken& sampled, const Taken& counted, std::chrono::seconds inputWrittenAfter = -10s) {
  const Scratch folder;
  const FileTime end = identityOf(folder.write("input.txt", "words")).value().modified - inputWrittenAfter;
  return didSameWork(counted.endingAt(end + 60s, folder), sampled.endingAt(end, folder));
}

}  // namespace

TEST_CASE("the same work needs the same command, however it was recorded") {
  const Taken counted{.hits = 1000};
  CHECK(agree({}, counted));
  CHECK(agree({{"perf", "record", "-F", "999", "-g", "./app", "input.txt"}}, counted));
  CHECK(agree({{"perf", "record", "--", "/bin/bash", "-c", "exec ./app input.txt"}}, counted));
  CHECK_FALSE(agree({{"perf", "record", "--", "./app", "other.txt"}}, counted));
  CHECK_FALSE(agree({{"perf", "record", "-g", "env", "LEVEL=3", "./app", "input.txt"}}, counted));
  CHECK_FALSE(agree({{"perf", "record", "-p", "7"}}, {{"perf", "record", "-p", "7"}, 2s, 1000}));
}

TEST_CASE("the same work needs the same build and input, but may write a file") {
  CHECK_FALSE(agree({.buildId = "fedcba9876543210"}, {.hits = 1000}));
  CHECK_FALSE(agree({}, {.hits = 1000}, 30s));
  CHECK(agree({}, {.hits = 1000}, 59s));
}

TEST_CASE("the same work takes as long under probes, plus their hits") {
  CHECK(agree({}, {.length = 7s, .hits = 1'000'000}));
  CHECK_FALSE(agree({}, {.length = 2s, .hits = 400'000}));
  CHECK_FALSE(agree({}, {.length = 100ms, .hits = 1000}));
  CHECK_FALSE(agree({}, {.length = 30s, .hits = 1000}));
}

}  // namespace heatline::test
