#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace heatline {

/// Why something is missing or in doubt. Each has a stable code, and an entry in docs/problems.md.
enum class Reason : uint8_t {
  // Why a sample has no line.
  Unmapped,
  BinaryMissing,
  BuildIdMismatch,
  BinaryChanged,
  BadBinary,
  NoDebugInfo,
  UnsupportedDwarf,
  NoLine,
  JitCode,
  NoKernelImage,
  KernelHidden,
  NamesOnly,
  // Lines are given, with less than the whole story.
  UnverifiedBinary,
  DwoMissing,
  DwpUnsupported,
  AltFileMissing,
  DownloadFailed,
  UnusableKallsyms,
  SourceMissing,
  SourceAmbiguous,
  SourceChanged,
  SourceWithheld,
  // The recording itself.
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

/// Something partial about a result. Both texts are whole sentences.
struct Problem {
  Reason reason;
  std::string cause;
  std::string remedy;
  /// The part of the samples that it affects, from 0 to 1, where that can be told.
  std::optional<double> share;

  /// Cause, share and remedy as one text.
  std::string message() const;
};

}  // namespace heatline
