#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace heatline {

/// Why something is missing or in doubt. Each has a stable code, and an entry in docs/problems.md.
enum class Reason : uint8_t {
  // Reasons why a sample has no source line.
  Unmapped,
  BinaryMissing,
  BuildIdMismatch,
  BinaryChanged,
  BadBinary,
  NoDebugInfo,
  NoLine,
  JitCode,
  NoKernelImage,
  KernelHidden,
  NamesOnly,
  NoWaitStacks,
  // Reasons why source lines are incomplete or uncertain.
  UnverifiedBinary,
  UnusedBinary,
  DwoMissing,
  AltFileMissing,
  DownloadFailed,
  UnusableKallsyms,
  SourceMissing,
  SourceAmbiguous,
  SourceChanged,
  SourceWithheld,
  // Problems with the recording or the comparison.
  Truncated,
  Unfinished,
  Damaged,
  LostSamples,
  Throttled,
  UnpairedSwitches,
  MostlyWaiting,
  FewSamples,
  EmptyFilter,
  StacksCutShort,
  BrokenStacks,
  UnlikeBaseline,
  ComparedByFunction,
  RunsDrift,
  NoRemarks,
  LoadFailed,
};

constexpr int reasonCount = static_cast<int>(Reason::LoadFailed) + 1;

std::string_view codeOf(Reason reason);

enum class Severity : uint8_t {
  /// A gap that healthy recordings have too. It is shown on request.
  Note,
  Warning,
  /// The reason why the user's own code shows no counts. It is shown first.
  Error,
};

std::string_view nameOf(Severity severity);

constexpr std::array reasonsOfIncompleteness{Reason::Truncated, Reason::Unfinished,
                                             Reason::Damaged,   Reason::LostSamples,
                                             Reason::Throttled, Reason::UnpairedSwitches};

/// Describes why a result is incomplete. `cause` and `remedy` are whole sentences.
struct Problem {
  Reason reason;
  std::string cause;
  std::string remedy;
  /// The fraction of samples affected, if known.
  std::optional<double> share;
  Severity severity = Severity::Warning;

  /// Whether a hundredth or more of the run's samples are missing. Missing lines do not count.
  bool leavesIncomplete() const {
    return std::ranges::count(reasonsOfIncompleteness, reason) > 0 && share.value_or(1) >= 0.01;
  }

  /// Joins the cause, share and remedy into one message.
  std::string message() const;
};

}  // namespace heatline
