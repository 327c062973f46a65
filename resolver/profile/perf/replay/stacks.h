#pragma once

#include <optional>
#include <span>
#include <vector>

#include "resolver/profile/perf/records/health.h"
#include "resolver/profile/perf/replay/unwinder.h"

namespace heatline::perf {

/// Builds a sample's stack from its IP, its call chain and, if present, its stack copy or LBR call stack.
class StackReader {
public:
  struct Stack {
    /// The frames, innermost first. The span is never empty, and is valid until the next call.
    std::span<LocationId> frames;
    /// Set if the kernel deferred the user-space chain. A later record with this cookie supplies it.
    std::optional<uint64_t> cookie;
  };

  StackReader(Locator& locator, const Profile& profile, const Machine& machine, const ReadOptions& options,
              Health& health)
      : locator_(locator),
        profile_(profile),
        health_(health),
        unwinder_(locator, profile, machine, options) {}

  /// Prepares the processor's cache for read().
  void prefetch(const Sample& sample) const;
  /// `samples` is the amount to add to the Health counters if the stack is faulty.
  Stack read(const Sample& sample, const Process& process, uint64_t samples);
  /// Returns the frames of a deferred sample followed by those of its user-space `chain`.
  std::span<const LocationId> complete(std::span<const LocationId> frames, Words chain,
                                       const Process& process, uint64_t samples);

private:
  /// A range of call chain entries that have the same CPU mode.
  struct Context {
    Mode mode;
    size_t begin;
    size_t end;
  };

  void addContext(Words chain, const Context& context, const Process& process);
  void addUserFrames(const Sample& sample, const Context& context, const Process& process, uint64_t samples);
  void judgeChain(size_t leaf, uint64_t samples);

  Locator& locator_;
  const Profile& profile_;
  Health& health_;
  Unwinder unwinder_;
  std::vector<LocationId> frames_;
};

}  // namespace heatline::perf
