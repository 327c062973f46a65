#include "server/record/perf_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "resolver/support/error.h"
#include "resolver/support/files.h"
#include "resolver/support/words.h"

namespace heatline::recording {
namespace {

/// A descriptor number that the command does not inherit. A shell can only name those of one digit.
int spareDescriptor() {
  int number = 9;
  while (number > STDERR_FILENO + 1 && fcntl(number, F_GETFD) == 0) --number;
  return number;
}

/// perf gives its command its own standard error, and puts its own folders first in PATH. A shell undoes
/// both, and then becomes the command.
Words withOwnSurroundings(const Words& command, int standardError) {
  const char* const path = std::getenv("PATH");
  Words words{"/bin/sh", "-c", fmt::format(R"(exec 2>&{0} {0}>&-; PATH=$1; shift; exec "$@")", standardError),
              "sh", path != nullptr ? path : "/usr/bin:/bin"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

/// Returns 0 if there is no such program. `actions` may be null.
pid_t spawn(Words words, const posix_spawn_file_actions_t* actions, const sigset_t& mask) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments.front(), actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  // A folder in PATH that cannot be searched gives EACCES.
  if (failure == ENOENT || failure == EACCES) return 0;
  if (failure != 0) throw Error("cannot run {}: {}", words.front(), std::strerror(failure));
  return child;
}

pid_t startPerf(Words words, const Descriptor& log, int spare, bool hasCommand, const sigset_t& mask) {
  words.insert(words.begin(), "perf");
  // The log may have the spare number itself.
  const Descriptor movedLog(fcntl(log.get(), F_DUPFD_CLOEXEC, spare + 1));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, spare);
  posix_spawn_file_actions_adddup2(&actions, movedLog.get(), STDERR_FILENO);
  if (!hasCommand) posix_spawn_file_actions_adddup2(&actions, movedLog.get(), STDOUT_FILENO);
  return spawn(std::move(words), &actions, mask);
}

PerfExit waitFor(pid_t child, const HeldSignals& signals) {
  if (child == 0) return {.isInstalled = false};
  PerfExit exit;
  int status = 0;
  do {
    if (!signals.waitForStop()) continue;
    // A terminal's Ctrl-C reaches the child by itself, but a signal for this process alone does not.
    exit.wasStopped = true;
    kill(child, SIGINT);
  } while (waitpid(child, &status, WNOHANG) == 0);
  exit.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  exit.wasStopped |= exit.signal == SIGINT;
  return exit;
}

std::string startOf(const Descriptor& log) {
  std::string content(size_t{1} << 16, '\0');
  content.resize(std::max<ssize_t>(pread(log.get(), content.data(), content.size(), 0), 0));
  return content;
}

}  // namespace

HeldSignals::HeldSignals() {
  // An ignored SIGCHLD is inherited, and would leave no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&held_);
  sigaddset(&held_, SIGCHLD);
  sigaddset(&held_, SIGINT);
  sigaddset(&held_, SIGTERM);
  sigaddset(&held_, SIGQUIT);
  sigaddset(&held_, SIGPIPE);
  // nohup asks for a hangup to be ignored.
  if (struct sigaction hangup{}; sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&held_, SIGHUP);
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  // A late Ctrl-C was meant for the recording, which is over.
  for (const timespec now{}; sigtimedwait(&held_, nullptr, &now) > 0;) continue;
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

bool HeldSignals::waitForStop() const {
  const int signal = sigwaitinfo(&held_, nullptr);
  return signal > 0 && signal != SIGCHLD;
}

PerfExit runPerf(Words arguments, const Words& command, const HeldSignals& signals) {
  const int spare = spareDescriptor();
  if (!command.empty()) {
    arguments.emplace_back("--");
    for (std::string& word : withOwnSurroundings(command, spare)) arguments.push_back(std::move(word));
  }
  const Descriptor log(memfd_create("perf messages", MFD_CLOEXEC));
  if (!log) throw Error("cannot run perf: {}", std::strerror(errno));
  PerfExit exit =
      waitFor(startPerf(std::move(arguments), log, spare, !command.empty(), signals.maskBefore()), signals);
  exit.messages = startOf(log);
  return exit;
}

PerfExit runProgram(Words words, const HeldSignals& signals) {
  return waitFor(spawn(std::move(words), nullptr, signals.maskBefore()), signals);
}

std::string failureOf(const PerfExit& exit) {
  return exit.signal != 0 ? fmt::format("was ended by signal {} ({})", exit.signal, strsignal(exit.signal))
                          : fmt::format("ended with status {}", exit.status);
}

void tellMessages(const PerfExit& exit, const std::function<void(const std::string&)>& tell) {
  std::string_view rest = exit.messages;
  for (rest = rest.substr(0, rest.find(" Usage: perf")); !rest.empty();)
    if (const std::string_view line = text::trim(text::takeLine(rest)); !line.empty())
      tell(fmt::format("perf: {}", line));
}

}  // namespace heatline::recording
