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

/// Returns 0 if there is no perf.
pid_t startPerf(Words words, const Descriptor& log, int spare, bool hasCommand, const sigset_t& mask) {
  words.insert(words.begin(), "perf");
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // The log may have the spare number itself.
  const Descriptor movedLog(fcntl(log.get(), F_DUPFD_CLOEXEC, spare + 1));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, spare);
  posix_spawn_file_actions_adddup2(&actions, movedLog.get(), STDERR_FILENO);
  if (!hasCommand) posix_spawn_file_actions_adddup2(&actions, movedLog.get(), STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, "perf", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  // A folder in PATH that cannot be searched gives EACCES.
  if (failure == ENOENT || failure == EACCES) return 0;
  if (failure != 0) throw Error("cannot run perf: {}", std::strerror(failure));
  return child;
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
  const pid_t perf = startPerf(std::move(arguments), log, spare, !command.empty(), signals.maskBefore());
  if (perf == 0) return {.isInstalled = false};

  PerfExit exit;
  int status = 0;
  do {
    if (!signals.waitForStop()) continue;
    // A terminal's Ctrl-C reaches perf by itself, but a signal for this process alone does not.
    exit.wasStopped = true;
    kill(perf, SIGINT);
  } while (waitpid(perf, &status, WNOHANG) == 0);
  exit.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  exit.wasStopped |= exit.signal == SIGINT;
  exit.messages = startOf(log);
  return exit;
}

}  // namespace heatline::recording
