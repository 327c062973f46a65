#include "server/record/perf_flags.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

namespace heatline::recording {
namespace {

const Host root{"x86_64", "6.1.0", {"debian"}, 4, true, 2, UINT64_MAX, true, true};
const Host user{"x86_64", "6.1.0", {"debian"}, 4, false, 2, 2'600'000, true, false};

std::string joined(const Words& words) { return fmt::to_string(fmt::join(words, " ")); }

/// The flags for a perf that refuses any command with one of the words in `refused`.
std::string flagsFor(const Host& host, const Words& options = {}, const Words& refused = {}) {
  const auto works = [&](const Words& tried) {
    return std::ranges::find_first_of(tried, refused) == tried.end();
  };
  return joined(choosePerfFlags(host, options, false, works).value_or(Words{"nothing"}));
}

/// heatline's options, perf's and the command, with a bar between them.
std::string split(const Words& words) {
  const auto [own, perf, command] = splitArguments(words, [](const std::string& name) {
    return name == "-o" ? OptionKind::WithValue : name == "-v" ? OptionKind::Flag : OptionKind::Unknown;
  });
  return joined(own) + "|" + joined(perf) + "|" + joined(command);
}

}  // namespace

TEST_CASE("the command starts after the options, and keeps its own") {
  CHECK(split({"./app", "-o", "x", "--", "-v"}) == "||./app -o x -- -v");
  CHECK(split({"-F", "99", "-o", "x", "-g", "./app", "-v"}) == "-o x|-F 99 -g|./app -v");
  CHECK(split({"-vaF99", "-ox", "sleep", "1"}) == "-v -o x|-a -F 99|sleep 1");
  CHECK(split({"--call-graph", "fp", "--event=a,b", "-z3", "-z", "app"}) ==
        "|--call-graph fp --event a,b -z3 -z|app");
  CHECK(split({"--", "-app"}) == "||-app");
  CHECK(split({"-e"}) == "|-e|");
}

TEST_CASE("the flags fit the user's memory, rights and architecture") {
  CHECK(flagsFor(root) ==
        "-e cpu-clock -F 999 --no-bpf-event --call-graph dwarf,32768 -m 8M --buildid-mmap -z");
  CHECK(flagsFor(user) ==
        "-e cpu-clock -F 999 --no-bpf-event --user-callchains --call-graph dwarf,16384 -m 2M --buildid-mmap "
        "-z");
  Host other = root;
  other.architecture = "ppc64le";
  other.lockableBytes = 516 << 10;
  CHECK(flagsFor(other) == "-e cpu-clock -F 999 --no-bpf-event -g --buildid-mmap");
}

TEST_CASE("the user's own options take the place of heatline's") {
  CHECK(flagsFor(root, {"-e", "cycles:u", "-c", "5", "-g", "-m", "4", "-z", "-a"}) == "--buildid-mmap");
  CHECK(flagsFor(root, {"-e", "{cycles:ppp,branches}:S"}).starts_with("-F 999 "));
  CHECK(flagsFor(root, {"-e", "sched:sched_switch", "-e", "cycles"}).starts_with("--no-bpf-event "));
  CHECK(flagsFor(root, {"--call-graph", "lbr"}) == "-F 999 --no-bpf-event -m 8M --buildid-mmap");
}

TEST_CASE("what perf refuses gives way to the next best") {
  CHECK(flagsFor(root, {}, {"-z", "8M", "--no-bpf-event"}) ==
        "-e cpu-clock -F 999 --call-graph dwarf,32768 -m 4M --buildid-mmap");
  // Compression alone would lose the build ids.
  CHECK(flagsFor(root, {}, {"--buildid-mmap", "--call-graph"}) ==
        "-e cpu-clock -F 999 --no-bpf-event -g -m 8M");
  CHECK(flagsFor(root, {}, {"cpu-clock"}) == "nothing");
}

TEST_CASE("a refusal names the one command that mends it") {
  CHECK_FALSE(refusalOf(user, {}));
  CHECK(refusalOf(user, {"-a"})->remedy() == "run `sudo sysctl kernel.perf_event_paranoid=0`");
  Host refused = user;
  refused.maySample = false;
  CHECK(refusalOf(refused, {})->remedy() == "start the container with `--cap-add PERFMON`");
  refused.paranoia = 3;
  CHECK(refusalOf(refused, {})->remedy() == "run `sudo sysctl kernel.perf_event_paranoid=2`");

  CHECK(missingPerfError(root).remedy() == "run `apt install linux-perf`");
  refused.distributions = {"ubuntu", "debian"};
  CHECK(missingPerfError(refused).remedy() == "run `sudo apt install linux-tools-6.1.0`");
}

}  // namespace heatline::recording
