#pragma once

#include <optional>
#include <span>
#include <vector>

#include "resolver/profile/perf/records/health.h"
#include "resolver/profile/perf/replay/unwinder.h"

namespace heatline::perf {

/// Puts a sample's stack together from its instruction, its call chain and whatever else it has: a stack
/// copy, or the processor's record of open calls.
class StackReader {
public:
  struct Stack {
    /// Innermost first, never empty, and valid until the next call.
    std::span<const LocationId> frames;
    /// Set when the kernel put off walking the user's stack. A later record with this number has the rest.
    std::optional<uint64_t> cookie;
  };

  StackReader(Locator& locator, const Profile& profile, const Machine& machine, const ReadOptions& options,
              Health& health)
      : locator_(locator),
        profile_(profile),
        health_(health),
        unwinder_(locator, profile, machine, options) {}

  /// `samples` is how many samples the stack counts for, should it be faulty.
  Stack read(const Sample& sample, const Process& process, uint64_t samples);
  /// The frames of a sample that had a cookie, followed by those of the later record's chain.
  std::span<const LocationId> complete(std::span<const LocationId> frames, Words chain,
                                       const Process& process);

private:
  /// A run of a chain's addresses that are of one mode.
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
