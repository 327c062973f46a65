#pragma once

#include <optional>
#include <vector>

#include "resolver/profile/perf/records/sample.h"
#include "resolver/profile/perf/replay/locator.h"

namespace heatline::perf {

/// Walks the stack copies of `--call-graph dwarf`, for x86-64 and AArch64. It would rather stop than guess:
/// a caller counts only if the stack grew towards it and its address is in executable memory.
class Unwinder {
public:
  enum class End { Complete, BeyondCopy, NoRule, OtherArchitecture };

  Unwinder(Locator& locator, const Profile& profile, const Machine& machine, const ReadOptions& options)
      : locator_(locator), profile_(profile), machine_(machine), options_(options) {}

  /// Appends the user's frames, from the interrupted instruction outwards.
  End unwind(const UserState& user, const Process& process, std::vector<LocationId>& frames);

  /// An AArch64 function that has not saved its return address is missing its caller in a frame-pointer
  /// chain, which is why perf records the link register. Gives that caller of `leaf`, if it is such a one.
  std::optional<LocationId> callerInLinkRegister(const UserState& user, const Process& process,
                                                 LocationId leaf);

private:
  const UnwindRule* ruleAt(LocationId location);

  Locator& locator_;
  const Profile& profile_;
  const Machine& machine_;
  const ReadOptions& options_;
  /// For each location, its place in `rules_`. Few rules are distinct, and they are large.
  std::vector<uint32_t> rulePlaces_;
  std::vector<UnwindRule> rules_;
  std::map<std::vector<int32_t>, uint32_t> placesByContent_;
};

}  // namespace heatline::perf
