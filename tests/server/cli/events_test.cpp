#include <doctest/doctest.h>
#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

using Names = std::vector<std::string>;
using SelfWeights = std::map<std::string, int64_t>;

SelfWeights selfWeightsOf(const Json& report) {
  SelfWeights weights;
  for (const Json& row : report["functions"])
    if (row["self"]["weight"] != 0) weights[row["name"]] = row["self"]["weight"];
  return weights;
}

bool hasFewSamples(const Json& report) { return says(report["problems"].dump(), "few-samples"); }

/// `perf script` text with this many samples of each event.
std::string scriptOf(const std::vector<std::pair<std::string, int>>& events) {
  std::string text;
  for (const auto& [event, samples] : events)
    for (int sample = 0; sample < samples; ++sample)
      text += fmt::format("app 7 1.000000: 1 {}:\n\t1140 run+0x40 (/app)\n\n", event);
  return text;
}

/// Writes a pprof by profile.proto's field numbers.
class Pprof {
public:
  explicit Pprof(const Names& types) {
    for (const std::string& type : types) {
      protozero::pbf_writer column(out_, 1);
      column.add_int64(1, stringOf(type));
      column.add_int64(2, stringOf(type.ends_with("space") ? "bytes" : "count"));
    }
  }

  Pprof& sample(const Names& innermostFirst, const std::vector<int64_t>& values) {
    std::vector<int64_t> locations;
    for (const std::string& name : innermostFirst) locations.push_back(locationOf(name));
    protozero::pbf_writer sample(out_, 2);
    sample.add_packed_int64(1, locations.begin(), locations.end());
    sample.add_packed_int64(2, values.begin(), values.end());
    return *this;
  }

  Pprof& text(uint32_t field, const std::string& value) {
    out_.add_int64(field, stringOf(value));
    return *this;
  }

  std::string bytes() const {
    std::string whole = bytes_;
    for (const std::string& string : strings_) protozero::pbf_writer(whole).add_string(6, string);
    return whole;
  }

private:
  int64_t stringOf(const std::string& string) {
    strings_.push_back(string);
    return std::ssize(strings_) - 1;
  }

  /// The name's string, its function and its location all get one number.
  int64_t locationOf(const std::string& name) {
    const int64_t id = stringOf(name);
    {
      protozero::pbf_writer function(out_, 5);
      function.add_int64(1, id);
      function.add_int64(2, id);
    }
    protozero::pbf_writer location(out_, 4);
    location.add_int64(1, id);
    protozero::pbf_writer(location, 4).add_int64(1, id);
    return id;
  }

  std::string bytes_;
  protozero::pbf_writer out_{bytes_};
  Names strings_{""};
};

constexpr uint32_t dropFrames = 7, keepFrames = 8, defaultSampleType = 14;

}  // namespace

TEST_CASE("the kinds of core of a hybrid processor are one event") {
  const Scratch home;
  const Checkout checkout(home);
  for (const Names& names :
       {Names{"cpu_atom/cycles/P", "cpu_core/cycles/P"}, Names{"cpu_atom/cycles:P/", "cpu_core/cycles:P/"},
        Names{"armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"}}) {
    PerfWriter writer;
    writer.event({names[0], PERF_TYPE_HARDWARE, 10ULL << 32})
        .event({names[1], PERF_TYPE_HARDWARE, 4ULL << 32});
    writer.sample({.ip = 0x1000, .event = 0}, 15).sample({.ip = 0x2000, .event = 1}, 200);
    checkout.write("perf.data", writer.bytes());
    checkout.write("perf.txt", scriptOf({{names[0], 15}, {names[1], 200}}));
    for (const char* profile : {"perf.data", "perf.txt"}) {
      const Json all = checkout.ask({"report", profile});
      CHECK(all["event"] == "cycles");
      CHECK(all["selected"]["samples"] == 215);
      CHECK(all["events"].back()["derived"] == true);
      CHECK_FALSE(hasFewSamples(all));
      const Json one = checkout.ask({"report", profile, "--event", names[0]});
      CHECK(one["selected"]["samples"] == 15);
      CHECK(hasFewSamples(one));
    }
  }

  // A run may stay on one kind of core.
  checkout.write("old.txt", scriptOf({{"armv8_cortex_a72/cycles/", 120}}));
  CHECK(checkout.ask({"report", "perf.txt", "--baseline", "old.txt"})["baseline"]["selected"]["samples"] ==
        120);
}

TEST_CASE("the default event does not depend on the order of the events") {
  const Scratch home;
  const Checkout checkout(home);
  const auto chosen = [&](const std::vector<std::pair<std::string, int>>& events, Names arguments = {}) {
    checkout.write("perf.txt", scriptOf(events));
    arguments.insert(arguments.begin(), {"report", "perf.txt"});
    return checkout.ask(arguments)["event"];
  };
  CHECK(chosen({{"page-faults", 9}, {"cpu-clock:u", 2}}) == "cpu-clock:u");
  CHECK(chosen({{"cpu-clock:u", 2}, {"page-faults", 9}}) == "cpu-clock:u");
  CHECK(chosen({{"branches", 2}, {"page-faults", 9}}) == "page-faults");
  CHECK(chosen({{"cycles:uP", 2}, {"cpu-clock:uhpppH", 1}}, {"--event", "cpu-clock"}) == "cpu-clock:uhpppH");

  checkout.write("perf.txt", scriptOf({{"cycles:u", 1}, {"cycles:k", 1}}));
  CHECK(says(checkout.heatline({"report", "perf.txt", "--event", "cycles"}).error, "cycles:u or cycles:k"));
}

TEST_CASE("a pprof shows the sample type that it names, or else its last") {
  const Scratch home;
  const Checkout checkout(home);
  Pprof heap({"alloc_objects", "alloc_space", "inuse_objects", "inuse_space"});
  checkout.write("heap.pb", heap.sample({"make"}, {500, 8000, 3, 48}).bytes());
  CHECK(checkout.ask({"report", "heap.pb"})["selected"] == Json{{"samples", 3}, {"weight", 48}});
  checkout.write("heap.pb", heap.text(defaultSampleType, "alloc_space").bytes());
  CHECK(checkout.ask({"report", "heap.pb"})["selected"] == Json{{"samples", 500}, {"weight", 8000}});
}

TEST_CASE("a pprof's drop_frames gives a function's cost to its caller") {
  const Scratch home;
  const Checkout checkout(home);
  Pprof heap({"space"});
  heap.sample({"mmap", "tc_malloc", "parse", "main"}, {5}).sample({"tc_free", "emit", "main"}, {3});
  heap.sample({"not_tc_malloc", "main"}, {2}).text(dropFrames, "tc_.*");
  checkout.write("heap.pb", heap.bytes());
  CHECK(selfWeightsOf(checkout.ask({"report", "heap.pb"})) ==
        SelfWeights{{"parse", 5}, {"emit", 3}, {"not_tc_malloc", 2}});
  checkout.write("heap.pb", heap.text(keepFrames, "tc_free").bytes());
  CHECK(selfWeightsOf(checkout.ask({"report", "heap.pb"})) ==
        SelfWeights{{"parse", 5}, {"tc_free", 3}, {"not_tc_malloc", 2}});
}

TEST_CASE("perf script text may have any thread name, and frames of BPF programs") {
  const Scratch home;
  const Checkout checkout(home);
  const std::string program = "bpf_prog_0123456789abcdef_drop";
  std::string text;
  const Names commands{"plain", "#2 worker", "v 1.5: io:", "ab cd (x)"};
  for (const std::string& command : commands)
    text += fmt::format("{0} 7 [001] 10.000010: 1 cycles:\n\tffffffffc0001010 {1}+0x10 ({1})\n\n", command,
                        program);
  checkout.write("perf.txt", text);
  CHECK(selfWeightsOf(checkout.ask({"report", "perf.txt"})) == SelfWeights{{program, 4}});
  for (const std::string& command : commands)
    CHECK(checkout.ask({"report", "perf.txt", "--comm", command})["selected"]["samples"] == 1);
}

TEST_CASE("folded counts may have decimals") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("stacks.txt", "main;parse 120.25\nmain;emit 30.5\nmain;emit .25\n");
  CHECK(selfWeightsOf(checkout.ask({"report", "stacks.txt"})) ==
        SelfWeights{{"parse", 120'250'000}, {"emit", 30'750'000}});
}

}  // namespace heatline::test
