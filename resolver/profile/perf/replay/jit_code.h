#pragma once

#include <map>
#include <memory>

#include "resolver/profile/builder.h"
#include "resolver/profile/perf/records/jitdump.h"

namespace heatline::perf {

/// Names generated code from the jitdumps that the recorded processes announced, by mapping them.
class JitCode {
public:
  /// Does nothing unless `path` is named like a jitdump.
  void noteMapping(int32_t pid, std::string_view path);
  /// Whether `path` is a file of `perf inject --jit` whose code is better named from V8's jitdump. The files
  /// lack the columns that tell inlined code apart.
  bool replacesInjected(int32_t pid, std::string_view path);
  bool hasDump(int32_t pid) const { return dumps_.contains(pid); }

  /// `time` is by CLOCK_MONOTONIC. Returns none if the process's dump does not tell what the address was.
  RecordedFramesId framesAt(int32_t pid, uint64_t address, std::optional<uint64_t> time,
                            ProfileBuilder& builder);

  /// Why some dumps could not be used, or not all of one.
  std::vector<Problem> problems;

private:
  struct Dump {
    std::unique_ptr<Jitdump> content;
    /// By code and address.
    std::map<std::pair<size_t, uint64_t>, RecordedFramesId> frames;
  };
  std::map<int32_t, Dump> dumps_;
  std::map<int32_t, bool> injected_;
};

}  // namespace heatline::perf
