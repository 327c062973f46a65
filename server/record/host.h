#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "resolver/support/error.h"
#include "server/record/arguments.h"

namespace heatline::recording {

/// What decides how perf can record on a machine, for one user.
struct Host {
  /// As uname prints them.
  std::string architecture, release;
  /// The ID and ID_LIKE of os-release, such as {"ubuntu", "debian"}.
  Words distributions;
  unsigned cpus = 1;
  bool isRoot = false;
  /// The value of kernel.perf_event_paranoid.
  int paranoia = 2;
  /// The bytes that perf may lock for each processor's buffer.
  uint64_t lockableBytes = 0;
  /// Whether the kernel lets this user sample their own code, and its own part in their programs.
  bool maySample = false, maySampleKernel = false;

  static Host current();
};

/// Says which command installs perf.
Error missingPerfError(const Host& host);

Error probesNeedRootError();

bool isOnSearchPath(const std::string& program);

/// Returns why the kernel refuses such a recording, with the command that mends it, if a reason is known.
/// A perf with capabilities of its own may work all the same.
std::optional<Error> refusalOf(const Host& host, const Words& perfOptions);

}  // namespace heatline::recording
