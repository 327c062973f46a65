#pragma once

#include <csignal>
#include <string>

#include "server/record/arguments.h"

namespace heatline::recording {

/// Holds back Ctrl-C and the signals that end a process for as long as it lives, so that perf can finish its
/// file first. There must be no other thread yet.
class HeldSignals {
public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Waits until a child changes its state or a stop is asked for, and returns whether it was a stop.
  bool waitForStop() const;
  const sigset_t& maskBefore() const { return before_; }

private:
  sigset_t held_{}, before_{};
};

/// How a run of perf ended. perf passes on the status or the signal of its command.
struct PerfExit {
  bool isInstalled = true;
  int status = 0, signal = 0;
  /// Whether the user stopped it.
  bool wasStopped = false;
  /// What perf itself printed.
  std::string messages;

  bool hasFailed() const { return !wasStopped && (!isInstalled || status != 0 || signal != 0); }
};

/// Runs perf with these arguments and, unless it is empty, with `command` after them. The command gets this
/// process's standard streams and PATH.
PerfExit runPerf(Words arguments, const Words& command, const HeldSignals& signals);

/// Runs a program with this process's standard streams.
PerfExit runProgram(Words words, const HeldSignals& signals);

/// Such as "ended with status 2".
std::string failureOf(const PerfExit& exit);

/// Tells each line that perf printed, without its usage.
void tellMessages(const PerfExit& exit, const std::function<void(const std::string&)>& tell);

}  // namespace heatline::recording
