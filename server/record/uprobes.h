#pragma once

#include <filesystem>
#include <span>

#include "resolver/api/runs.h"
#include "server/record/account.h"

namespace heatline::recording {

/// Events in the kernel's list of uprobes, which are removed again at the end. Their group is named after
/// this process, so that the next run can remove those of one that was killed.
class Uprobes {
public:
  /// Throws Error, and then leaves none behind.
  Uprobes(std::span<const PlannedEvent> events, const std::optional<SudoUser>& user);
  Uprobes(const Uprobes&) = delete;
  Uprobes& operator=(const Uprobes&) = delete;
  ~Uprobes();

  /// The events as perf's -e takes them.
  std::string pattern() const { return group_ + ":*"; }

private:
  void place(const PlannedEvent& event) const;
  /// Removes this process's events, and those of processes that have ended.
  void remove() const;

  std::optional<SudoUser> user_;
  std::filesystem::path list_;
  std::string group_;
};

}  // namespace heatline::recording
