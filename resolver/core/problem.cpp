#include "resolver/core/problem.h"

#include <fmt/core.h>

namespace heatline {

std::string_view codeOf(Reason reason) {
  switch (reason) {
  case Reason::Unmapped: return "unmapped";
  case Reason::BinaryMissing: return "binary-missing";
  case Reason::BuildIdMismatch: return "build-id-mismatch";
  case Reason::BinaryChanged: return "binary-changed";
  case Reason::BadBinary: return "bad-binary";
  case Reason::NoDebugInfo: return "no-debug-info";
  case Reason::NoLine: return "no-line";
  case Reason::JitCode: return "jit-code";
  case Reason::NoKernelImage: return "no-kernel-image";
  case Reason::KernelHidden: return "kernel-hidden";
  case Reason::NamesOnly: return "names-only";
  case Reason::UnverifiedBinary: return "unverified-binary";
  case Reason::UnusedBinary: return "unused-binary";
  case Reason::DwoMissing: return "dwo-missing";
  case Reason::AltFileMissing: return "alt-file-missing";
  case Reason::DownloadFailed: return "download-failed";
  case Reason::UnusableKallsyms: return "unusable-kallsyms";
  case Reason::SourceMissing: return "source-missing";
  case Reason::SourceAmbiguous: return "source-ambiguous";
  case Reason::SourceChanged: return "source-changed";
  case Reason::SourceWithheld: return "source-withheld";
  case Reason::Truncated: return "truncated";
  case Reason::Unfinished: return "unfinished";
  case Reason::Damaged: return "damaged";
  case Reason::LostSamples: return "lost-samples";
  case Reason::Throttled: return "throttled";
  case Reason::NoWaitStacks: return "no-wait-stacks";
  case Reason::UnpairedSwitches: return "unpaired-switches";
  case Reason::MostlyWaiting: return "mostly-waiting";
  case Reason::FewSamples: return "few-samples";
  case Reason::EmptyFilter: return "empty-filter";
  case Reason::StacksCutShort: return "stacks-cut-short";
  case Reason::BrokenStacks: return "broken-stacks";
  case Reason::UnlikeBaseline: return "unlike-baseline";
  case Reason::ComparedByFunction: return "compared-by-function";
  case Reason::RunsDrift: return "runs-drift";
  case Reason::NoRemarks: return "no-remarks";
  case Reason::LoadFailed: return "load-failed";
  }
  return {};
}

std::string_view nameOf(Severity severity) {
  return severity == Severity::Note ? "note" : severity == Severity::Warning ? "warning" : "error";
}

std::string Problem::message() const {
  std::string text = cause;
  if (share && *share >= 0.001) text += fmt::format(" This affects {:.1f}% of the samples.", *share * 100);
  if (share && *share > 0 && *share < 0.001) text += " This affects under 0.1% of the samples.";
  if (!remedy.empty()) text += " " + remedy;
  return text;
}

}  // namespace heatline
