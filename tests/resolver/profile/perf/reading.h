#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "resolver/profile/perf/reader.h"
#include "resolver/support/error.h"
#include "tests/support/perf_writer.h"

/// Profiles as text that a test can spell out.
namespace heatline::test::perf_data {

using Counts = std::map<std::string, int64_t>;

inline const PerfMap app{"/bin/app", 0x10000, 0x1000};
inline const PerfMap libc{"/lib/libc.so.6", 0x20000, 0x1000};
constexpr uint64_t kernelText = 0xffffffff81000000;

inline Profile readBytes(std::string bytes, const ReadOptions& options = {}) {
  Input input = Input::fromBytes(std::move(bytes));
  return perf::read(input, options);
}

inline Profile readBack(const PerfWriter& writer, const ReadOptions& options = {}) {
  return readBytes(writer.bytes(), options);
}

/// Samples by stack, innermost first: "app+10 libc.so.6+233".
inline Counts stacksOf(const Profile& profile) {
  Counts counts;
  for (const Tally& tally : profile.tallies) {
    std::string text;
    for (StackId id = tally.stack; id != noId<StackId>; id = profile.stacks[id].caller) {
      const Location& location = profile.locations[profile.stacks[id].location];
      const std::string& path = profile.objects[location.object].path;
      text += fmt::format("{}{}+{:x}", text.empty() ? "" : " ", path.substr(path.rfind('/') + 1),
                          location.position);
    }
    counts[text] += tally.count.samples;
  }
  return counts;
}

/// Samples by thread: "100/101 app".
inline Counts threadsOf(const Profile& profile) {
  Counts counts;
  for (const Tally& tally : profile.tallies) {
    const Thread& thread = profile.threads[tally.thread];
    counts[fmt::format("{}/{} {}", thread.pid, thread.tid, thread.command)] += tally.count.samples;
  }
  return counts;
}

/// Weights by event, for every event.
inline Counts weightsOf(const Profile& profile) {
  Counts counts;
  for (const Event& event : profile.events) counts[event.name] = 0;
  for (const Tally& tally : profile.tallies) counts[profile.events[tally.event].name] += tally.count.weight;
  return counts;
}

inline int64_t samplesOf(const Profile& profile) {
  int64_t samples = 0;
  for (const Tally& tally : profile.tallies) samples += tally.count.samples;
  return samples;
}

inline std::optional<Problem> problemOf(const Profile& profile, Reason reason) {
  const auto found = std::ranges::find(profile.problems, reason, &Problem::reason);
  return found == profile.problems.end() ? std::nullopt : std::optional(*found);
}

inline Object objectAt(const Profile& profile, const std::string& path) {
  const auto found = std::ranges::find(profile.objects, path, &Object::path);
  REQUIRE(found != profile.objects.end());
  return *found;
}

}  // namespace heatline::test::perf_data

template <>
struct doctest::StringMaker<heatline::test::perf_data::Counts> {
  static String convert(const heatline::test::perf_data::Counts& counts) {
    std::string text;
    for (const auto& [key, count] : counts) text += fmt::format("\n  {}: {}", key, count);
    return text.c_str();
  }
};
