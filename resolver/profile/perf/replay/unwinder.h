#pragma once

#include <optional>
#include <vector>

#include "resolver/profile/perf/records/sample.h"
#include "resolver/profile/perf/replay/locator.h"

namespace heatline::perf {

/// Unwinds the stack copies of `--call-graph dwarf`, for x86-64 and AArch64. It stops instead of guessing: a
/// caller is accepted only if its frame is further up the stack and its address follows a call.
class Unwinder {
public:
  enum class End { Complete, BeyondCopy, NoRule, OtherArchitecture };

  Unwinder(Locator& locator, const Profile& profile, const Machine& machine, const ReadOptions& options)
      : locator_(locator), profile_(profile), machine_(machine), options_(options) {}

  /// Appends the user-space frames, from the interrupted instruction outwards.
  End unwind(const UserState& user, const Process& process, std::vector<LocationId>& frames);

  /// Returns the caller of `leaf` if its return address is still in the AArch64 link register. A
  /// frame-pointer chain omits that caller, which is why perf records the register.
  std::optional<LocationId> callerInLinkRegister(const UserState& user, const Process& process,
                                                 LocationId leaf);

private:
  const UnwindRule* ruleAt(LocationId location);
  /// Whether the location is in a file or the vDSO.
  bool hasImage(LocationId location) const;
  /// Is false only if the code shows that no call ends there.
  bool mayEndCall(LocationId location);
  bool mayBeReturnAddress(uint64_t word, const Process& process);
  /// Returns the location that a return address stands for, or noId if no call or signal can have left it.
  LocationId callerAt(uint64_t returnAddress, const Process& process);

  Locator& locator_;
  const Profile& profile_;
  const Machine& machine_;
  const ReadOptions& options_;
  /// Maps each location to an index in `rules_`. Rules are shared, since they are large and few are distinct.
  std::vector<uint32_t> rulePlaces_;
  std::vector<UnwindRule> rules_;
  std::map<std::vector<int32_t>, uint32_t> placesByContent_;
  /// The results of mayEndCall, by location.
  std::vector<std::optional<bool>> endsCall_;
};

}  // namespace heatline::perf
