#include "server/model/same_work.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <span>

#include "resolver/heat/events.h"
#include "resolver/support/words.h"
#include "server/model/counted_runs.h"

namespace heatline {
namespace {

using CommandWords = std::span<const std::string>;

/// Without "--", the command starts at the name of a sampled program, if only options and their values are
/// before that.
CommandWords commandInPerfLine(const Profile& profile) {
  const CommandWords words = profile.commandLine;
  for (size_t at = 2; at < words.size(); ++at) {
    if (words[at] == "--") return words.subspan(at + 1);
    if (words[at].starts_with('-')) continue;
    constexpr size_t longestThreadName = 15;
    const std::string name = words[at].substr(words[at].rfind('/') + 1, longestThreadName);
    if (std::ranges::count(profile.threads, name, &Thread::command) > 0) return words.subspan(at);
    if (!words[at - 1].starts_with('-')) break;
  }
  return {};
}

/// The command as the user typed it, without the programs that `heatline record` puts in front.
std::string typedCommandOf(const Profile& profile) {
  CommandWords words = profile.format == Format::PerfData ? commandInPerfLine(profile) : profile.commandLine;
  constexpr size_t wordsOfWrapper = 5;
  if (words.size() > wordsOfWrapper && words[2].starts_with("exec 2>&"))
    words = words.subspan(wordsOfWrapper);
  if (words.size() > wordsOfWrapper && words[0] == "setpriv") words = words.subspan(wordsOfWrapper);
  if (words.size() == 3 && words[0].ends_with("sh") && words[1] == "-c") words = words.last(1);
  const std::string line = fmt::to_string(fmt::join(words, " "));
  return line.starts_with("exec ") ? line.substr(line.find(' ') + 1) : line;
}

/// A file that the command writes has changed during the later run, and does not count.
bool namesFileChangedBetween(std::string command, const Run& one, const Run& other) {
  const Run &earlier = one.endTime() < other.endTime() ? one : other, &later = &earlier == &one ? other : one;
  const auto laterStart = later.endTime() - std::chrono::nanoseconds(later.symbolized->profile.elapsed);
  std::ranges::replace_if(
      command, [](char letter) { return text::contains("<;|&()='\"", {&letter, 1}); }, ' ');
  for (std::string_view rest = command; !rest.empty();) {
    const std::string_view word = text::takeWord(rest);
    if (word.ends_with('>')) text::takeWord(rest);
    const auto file = identityOf(later.symbolized->paths.front().parent_path() / word);
    if (file && file->modified > earlier.endTime() && file->modified < laterStart) return true;
  }
  return false;
}

bool hasOtherBuildOfOneFile(const Profile& one, const Profile& other) {
  return std::ranges::any_of(one.objects, [&](const Object& first) {
    return std::ranges::any_of(other.objects, [&](const Object& second) {
      return first.kind == Object::Kind::File && first.path == second.path && !first.buildId.empty() &&
             !second.buildId.empty() && !first.buildId.matches(second.buildId);
    });
  });
}

/// The same work takes about as long under probes, plus the time of their hits.
bool lastedAsLongUnderProbes(const Profile& probed, const Profile& sampled) {
  constexpr double quickestHit = 1e3, slowestHit = 50e3, startUp = 100e6;
  double hits = 0;
  std::set<ThreadId> threads;
  for (const Tally& tally : probed.tallies) {
    hits += static_cast<double>(tally.count.samples);
    threads.insert(tally.thread);
  }
  const auto plain = static_cast<double>(sampled.elapsed), counted = static_cast<double>(probed.elapsed);
  const double leastDelay = hits * quickestHit / static_cast<double>(std::max<size_t>(threads.size(), 1));
  const bool stoppedByClock = leastDelay > plain / 10 && counted < plain + leastDelay / 2;
  return !stoppedByClock && counted > plain / 2 - startUp &&
         counted < 2 * plain + hits * slowestHit + startUp;
}

/// callgrind has no times, but a processor runs only so few or so many instructions in a nanosecond.
bool ranAsManyInstructions(const Profile& counted, const Profile& sampled) {
  constexpr double fewest = 0.25, most = 40;
  double instructions = 0, time = 0;
  for (const auto& [location, count] : counted.executions) instructions += static_cast<double>(count);
  for (const Tally& tally : sampled.tallies) {
    if (tally.stack == noId<StackId> || !measuresCpuTime(sampled.events[tally.event])) continue;
    const Location& leaf = sampled.locations[sampled.stacks[tally.stack].location];
    if (sampled.objects[leaf.object].kind == Object::Kind::File)
      time += static_cast<double>(tally.count.weight);
  }
  return instructions > fewest * time && instructions < most * time;
}

}  // namespace

bool didSameWork(const Run& counted, const Run& sampled) {
  const Profile &runs = counted.symbolized->profile, &samples = sampled.symbolized->profile;
  const std::string command = typedCommandOf(runs);
  return !command.empty() && command == typedCommandOf(samples) && shareBuild(counted, sampled) &&
         !hasOtherBuildOfOneFile(runs, samples) && !namesFileChangedBetween(command, counted, sampled) &&
         (runs.hasProbes() ? lastedAsLongUnderProbes(runs, samples) : ranAsManyInstructions(runs, samples));
}

}  // namespace heatline
