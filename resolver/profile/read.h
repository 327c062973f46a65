#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "resolver/core/unwind_rule.h"
#include "resolver/profile/input.h"
#include "resolver/profile/profile.h"

namespace heatline {

/// Every function here may be empty, and is called on the reading thread.
struct ReadOptions {
  /// Whether to fill Profile::timedSamples, which a time filter needs. It takes 24 bytes for each sample.
  bool keepTimes = false;
  /// Gives the rule for a position in an object, to unwind `--call-graph dwarf`. Asked once per location.
  std::function<std::optional<UnwindRule>(const Machine&, const Object&, uint64_t position)> unwindRule;
  /// Told of an object when the first frame in it is read, so that its binary can be opened meanwhile.
  std::function<void(const Machine&, const Object&)> onObject;
  /// Told the part read so far, from 0 to 1, where the size is known.
  std::function<void(double)> onProgress;
  std::stop_token stop;
  /// Shown the profile so far, now and then, so that its locations can be looked up meanwhile.
  std::function<void(const Profile&)> onGrowth;
  /// A perf.data with more bytes of records is fetched by a second thread.
  uint64_t readAheadFrom = 4 << 20;
};

/// Reads a profile of any format, told by its content. "-" is standard input, and a folder is a recording
/// of `perf record --threads`. Throws Error when there is no result; a partial one has problems.
Profile readProfile(const std::filesystem::path& path, const ReadOptions& options = {});
Profile readProfile(Input& input, const ReadOptions& options = {});

/// Whether the file is one that `heatline export` wrote.
bool isExport(const std::filesystem::path& path);

/// The identity of a profile, which may be a folder.
std::optional<FileIdentity> profileIdentity(const std::filesystem::path& path);

}  // namespace heatline
