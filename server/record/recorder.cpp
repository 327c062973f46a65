#include "server/record/recorder.h"

#include <fmt/format.h>

#include <algorithm>

#include "resolver/profile/perf/reader.h"
#include "resolver/support/words.h"
#include "server/record/command.h"
#include "server/record/output.h"
#include "server/record/perf_flags.h"
#include "server/record/perf_process.h"
#include "server/text/labels.h"

namespace heatline::recording {
namespace {

/// A command with fewer samples than this has only started up, and perhaps complained.
constexpr int64_t samplesOfStartUp = 10;

/// Counts the samples, as far as is needed to tell a run from a false start. Nothing if there is no
/// recording.
std::optional<int64_t> samplesIn(const std::filesystem::path& recording) try {
  constexpr uint64_t surelyEnough = 16 << 20;
  if (profileIdentity(recording).value_or(FileIdentity()).size > surelyEnough) return enoughSamples;
  int64_t samples = 0;
  for (const Tally& tally : readProfile(recording).tallies) samples += tally.count.samples;
  return samples;
} catch (const Error&) {
  return std::nullopt;
}

/// Whether a program or library under the current folder has samples in the recording.
bool hasLocalProgram(const std::filesystem::path& recording) try {
  if (!profileIdentity(recording)) return false;
  const Profile profile = readProfile(recording);
  const std::filesystem::path here = realPath(".");
  return std::ranges::any_of(profile.locations, [&](const Location& location) {
    const Object& object = profile.objects[location.object];
    return object.kind == Object::Kind::File && isWithin(object.path, here);
  });
} catch (const Error&) {
  return false;
}

/// Whether a word of a shell line starts with "./", and no such file is in the current folder.
bool namesMissingFile(std::string_view line) {
  while (!text::trim(line).empty())
    if (const std::string_view word = text::takeWord(line);
        word.starts_with("./") && !std::filesystem::exists(word.substr(0, word.find_first_of(";|&<>)"))))
      return true;
  return false;
}

class Recorder {
public:
  explicit Recorder(const Request& request) : request_(request), output_(request.output) {}

  void run() {
    Words arguments = workingFlags();
    arguments.insert(arguments.begin(), "record");
    arguments.insert(arguments.end(), {"-o", output_.path()});
    arguments.insert(arguments.end(), request_.perfOptions.begin(), request_.perfOptions.end());
    if (request_.isVerbose) request_.tell("perf " + asTyped(arguments));
    if (request_.command.empty()) request_.tell("Recording. Press Ctrl-C to stop.");

    const PerfExit exit = runPerf(arguments, wordsToRun(request_.command), signals_);
    requireRun(exit);
    output_.replaceProfile();
  }

private:
  Words workingFlags() {
    PerfExit trial;
    const auto flags = choosePerfFlags(host_, request_.perfOptions, request_.withWaits, [&](Words tried) {
      tried.insert(tried.begin(), "record");
      tried.insert(tried.end(), {"--no-buildid", "-o", output_.trialPath(), "--", "/bin/sh", "-c", ":"});
      trial = runPerf(tried, {}, signals_);
      if (trial.wasStopped) throw Error("stopped before the recording began");
      return !trial.hasFailed();
    });
    if (flags) return *flags;
    // Ubuntu has a script named perf, which only says that the real one is missing.
    if (runPerf({"version"}, {}, signals_).hasFailed()) throw missingPerfError(host_);
    throw perfError(trial);
  }

  Error perfError(const PerfExit& exit) const {
    const std::optional<Error> refusal = refusalOf(host_, request_.perfOptions);
    if (!refusal || request_.isVerbose) tellMessages(exit, request_.tell);
    return refusal.value_or(Error("perf could not record{}", unchanged()));
  }

  std::string unchanged() const {
    return profileIdentity(request_.output) ? fmt::format(", so {} stays as it was", request_.output.string())
                                            : "";
  }

  /// Throws Error unless the recording is worth the place of the one before.
  void requireRun(const PerfExit& exit) {
    const std::optional<int64_t> samples = samplesIn(output_.path());
    const bool isFinished = samples && !perf::isUnfinished(output_.path());
    if (!isFinished && samples.value_or(0) == 0) throw perfError(exit);
    if (!isFinished || request_.isVerbose) tellMessages(exit, request_.tell);

    if (isFinished && exit.hasFailed()) noteFailure(exit, *samples);
    // A pipeline or a list hides a typo behind the status of its last command.
    const bool mayBeTypo = isShellLine(request_.command) && !request_.withWaits &&
                           !findOption(request_.perfOptions, {"-e", "--event"});
    if (*samples < (mayBeTypo ? samplesOfStartUp : 1))
      throw Error("the run gave {}{}", samplesLabel(*samples), unchanged())
          .withRemedy("record one that keeps the processor busy for longer");
    if (mayBeTypo && namesMissingFile(request_.command[0]) && recordedOnlyTools())
      throw Error("no program in this folder ran{}", unchanged())
          .withRemedy("what did run is in {}", output_.keepAside().string());
  }

  /// After a compile error or a typo, `make && ./app` has recorded only the compiler.
  bool recordedOnlyTools() const {
    return isShellLine(request_.command) && !hasLocalProgram(output_.path()) &&
           hasLocalProgram(request_.output);
  }

  /// Says that the command failed, or throws Error if it failed before it did its work.
  void noteFailure(const PerfExit& exit, int64_t samples) {
    const std::string name = request_.command.empty() ? "perf" : "`" + asTyped(request_.command) + "`";
    // These are a shell's statuses for a program that it cannot find or run.
    const bool isNotStarted = exit.status == 126 || exit.status == 127;
    if (isNotStarted && samples < enoughSamples)
      throw Error("{}{} could not be started{}", isShellLine(request_.command) ? "a program of " : "", name,
                  unchanged());
    if (isNotStarted && isShellLine(request_.command))
      throw Error("a program of {} could not be started{}", name, unchanged())
          .withRemedy("what ran before it is in {}", output_.keepAside().string());
    if (samples < samplesOfStartUp)
      throw Error("{} {} before it did any work{}", name, failureOf(exit), unchanged());
    if (recordedOnlyTools())
      throw Error("{} {} before a program in this folder ran{}", name, failureOf(exit), unchanged())
          .withRemedy("what did run is in {}", output_.keepAside().string());
    request_.tell(fmt::format("heatline: {} {}", name, failureOf(exit)));
  }

  const Request& request_;
  const Host host_ = Host::current();
  // The signals are held first and longest, so that none leaves the pending output behind.
  const HeldSignals signals_;
  PendingOutput output_;
};

}  // namespace

void record(const Request& request) {
  if (findOption(request.perfOptions, {"--switch-output", "--switch-output-event", "--timestamp-filename"}))
    throw Error("heatline record writes one file")
        .withRemedy("for a series of files, run perf record itself");
  Recorder(request).run();
}

}  // namespace heatline::recording
