#pragma once

#include <string>
#include <string_view>

namespace heatline {

/// What a name in perf's syntax says is counted. "cpu_core/cycles/Pu" and "cpu_core/cpu-cycles:u/" give equal
/// values. A name in any other syntax is all `base`.
struct EventName {
  /// Empty if there is none, or if it is "cpu", the only core PMU of its machine.
  std::string pmu;
  /// The event and its terms, without those that only say how to sample, such as "period=1000".
  std::string base;
  /// Only the letters that change what is counted, in a fixed order.
  std::string modifiers;

  /// Ignores the "#2" that makes a name unique in its profile.
  static EventName parse(std::string_view name);

  /// Whether the PMU is that of one kind of core of a hybrid processor.
  bool isOfOneKindOfCore() const;
  /// Returns the same event on whatever core.
  EventName onAllCores() const { return {isOfOneKindOfCore() ? "" : pmu, base, modifiers}; }
  bool isClock() const { return base == "cpu-clock" || base == "task-clock"; }
  std::string text() const;

  auto operator<=>(const EventName&) const = default;
};

/// Returns the name without the precision and host modifiers that perf adds by itself.
std::string plainEventName(std::string_view name);

}  // namespace heatline
