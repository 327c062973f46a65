#pragma once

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
  FewSamples,
  StacksCutShort,
  BrokenStacks,
  UnlikeBaseline,
  ComparedByFunction,
  RunsDrift,
  LoadFailed,
};

constexpr int reasonCount = static_cast<int>(Reason::LoadFailed) + 1;

std::string_view codeOf(Reason reason);

/// Describes why a result is incomplete. `cause` and `remedy` are whole sentences.
struct Problem {
  Reason reason;
  std::string cause;
  std::string remedy;
  /// The fraction of samples affected, if known.
  std::optional<double> share;

  /// Joins the cause, share and remedy into one message.
  std::string message() const;
};

}  // namespace heatline
