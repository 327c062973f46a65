#include "server/record/counting.h"

#include <unistd.h>

#include <fstream>

#include "resolver/profile/perf/reader.h"
#include "resolver/support/words.h"
#include "server/record/command.h"
#include "server/record/host.h"
#include "server/record/output.h"
#include "server/record/perf_process.h"
#include "server/record/uprobes.h"

namespace heatline::recording {
namespace {

/// Says how the command ended, or throws Error if it did not start.
void noteEnd(const Request& request, const PerfExit& exit, bool hasRun) {
  if (!exit.hasFailed()) return;
  if (!hasRun && (exit.status == 126 || exit.status == 127))
    throw Error("`{}` could not be started", asTyped(request.command));
  request.tell(fmt::format("heatline: `{}` {}", asTyped(request.command), failureOf(exit)));
}

Words probeFlags(const Request& request, const std::string& events) {
  Words flags{"record", "-e", events, "--no-buildid-cache", "--no-bpf-event"};
  if (!findOption(request.perfOptions, {"-m", "--mmap-pages"})) flags.insert(flags.end(), {"-m", "16M"});
  // That is about ten million hits, which take a minute.
  if (!findOption(request.perfOptions, {"--max-size"})) flags.insert(flags.end(), {"--max-size", "1G"});
  flags.insert(flags.end(), request.perfOptions.begin(), request.perfOptions.end());
  return flags;
}

}  // namespace

void recordProbes(const Request& request, std::span<const PlannedEvent> events,
                  const std::optional<SudoUser>& user) {
  if (findOption(request.perfOptions, {"-F", "--freq", "-c", "--count", "-z", "--compression-level", "-D",
                                       "--delay", "--overwrite", "--control", "-C", "--cpu", "-i",
                                       "--no-inherit", "--per-thread", "--threads"}))
    throw Error(
        "an option of perf for a rate, a pause, compression, or only some CPUs or threads would lose hits of "
        "the probes")
        .withRemedy("leave that option out");
  std::map<std::string, std::optional<FileIdentity>> binaries;
  for (const PlannedEvent& event : events) binaries[event.binary] = identityOf(event.binary);

  const HeldSignals signals;
  PendingOutput output(request.output);
  PerfExit exit;
  {
    const Uprobes probes(events, user);
    Words arguments = probeFlags(request, probes.pattern());
    arguments.insert(arguments.end(), {"-o", output.path()});
    if (request.isVerbose) request.tell("perf " + asTyped(arguments));
    if (request.command.empty()) request.tell("Counting. Press Ctrl-C to stop.");
    const Words command = wordsToRun(request.command);
    const AsRoot root(user);
    exit = runPerf(arguments, user && !command.empty() ? user->commandAs(command) : command, signals);
    if (user && identityOf(output.path()) && lchown(output.path().c_str(), user->uid, user->gid) != 0)
      throw Error("the recording cannot be given to its user");
  }
  if (user) user->dismiss();

  if (!exit.isInstalled) throw missingPerfError(Host::current());
  const bool isWritten = identityOf(output.path()) && !perf::isUnfinished(output.path());
  if (!isWritten || request.isVerbose) tellMessages(exit, request.tell);
  if (!isWritten) throw Error("perf could not record the probes");
  const bool hasRun = !readProfile(output.path()).objects.empty();
  noteEnd(request, exit, hasRun);
  for (const auto& [path, identity] : binaries)
    if (identityOf(path) != identity)
      throw Error("{} was replaced during the run, and the probes were in the old file", path)
          .withRemedy("build first, and then count");
  if (!hasRun)
    throw Error("{} did not run", events.front().binary).withRemedy("name the file that does with --binary");
  output.replaceProfile();
}

void recordWithCallgrind(const Request& request) {
  if (!request.perfOptions.empty())
    throw Error("{} is an option of perf, which --callgrind does not run", request.perfOptions.front());
  if (!isOnSearchPath("valgrind"))
    throw Error("valgrind is not installed").withRemedy("install your system's package valgrind");
  const HeldSignals signals;
  PendingOutput output(request.output);
  const std::filesystem::path folder = absolute(output.path()).parent_path();
  std::string pattern;
  for (const char letter : folder.native()) pattern.append(letter == '%' ? 2 : 1, letter);
  // A forked child starts with its parent's counts, unless those are written out first.
  Words words{"valgrind",
              "--quiet",
              "--tool=callgrind",
              "--dump-instr=yes",
              "--skip-plt=no",
              "--trace-children=yes",
              "--dump-before=fork",
              "--callgrind-out-file=" + pattern + "/part.%p",
              "--"};
  std::ranges::copy(wordsToRun(request.command), std::back_inserter(words));
  if (request.isVerbose) request.tell(asTyped(words));
  noteEnd(request, runProgram(words, signals), false);

  std::ofstream whole(output.path(), std::ios::binary);
  for (const std::filesystem::directory_entry& part : std::filesystem::directory_iterator(folder)) {
    if (!part.path().filename().native().starts_with("part.")) continue;
    if (part.file_size() == 0)
      throw Error("callgrind did not see one of the processes to its end")
          .withRemedy(
              "let all of them finish; if valgrind cannot read clang's debug information, build with "
              "-gdwarf-4");
    whole << std::ifstream(part.path(), std::ios::binary).rdbuf();
  }
  if (!whole.flush() || whole.tellp() <= 0)
    throw Error("callgrind wrote no profile")
        .withRemedy("if valgrind cannot read clang's debug information, build with -gdwarf-4");
  output.replaceProfile();
}

}  // namespace heatline::recording
