#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "resolver/core/unwind_rule.h"
#include "resolver/profile/input.h"
#include "resolver/profile/profile.h"

namespace heatline {

/// All callbacks are optional, and are called on the reading thread.
struct ReadOptions {
  /// Whether to fill Profile::timedSamples, which a time filter needs.
  bool keepTimes = false;
  /// Returns the rule for a position in an object, to unwind `--call-graph dwarf`. Called once per location.
  std::function<std::optional<UnwindRule>(const Machine&, const Object&, uint64_t position)> unwindRule;
  /// Tells whether a position is the last byte of a call, if its code is at hand. Called once per location.
  std::function<std::optional<bool>(const Machine&, const Object&, uint64_t position)> endsCall;
  /// Called when the first frame in an object is read, so that its binary can be opened in parallel.
  std::function<void(const Machine&, const Object&, const Mapping&)> onObject;
  /// Returns the file's own build id, an empty one if the file at its path is known to be another, or nothing
  /// if this machine cannot tell.
  std::function<std::optional<BuildId>(const Machine&, const MappedFile&)> identifyFile;
  /// Called with the fraction read so far, if the input's size is known.
  std::function<void(double)> onProgress;
  std::stop_token stop;
  /// Called periodically with the partial profile, so that its locations can be resolved in parallel.
  std::function<void(const Profile&, bool hasFramePointerChains)> onGrowth;
  /// A perf.data with more than this many bytes of records is read ahead on a second thread.
  uint64_t readAheadFrom = 4 << 20;
};

/// Reads a profile, detecting its format from the content. "-" is standard input, and a folder is a recording
/// of `perf record --threads`. Throws Error if nothing can be read. A partial result has Profile::problems.
Profile readProfile(const std::filesystem::path& path, const ReadOptions& options = {});
Profile readProfile(Input& input, const ReadOptions& options = {});

/// Whether the file is one that `heatline export` wrote.
bool isExport(const std::filesystem::path& path);

/// The identity of a profile, which may be a folder.
std::optional<FileIdentity> profileIdentity(const std::filesystem::path& path);

}  // namespace heatline
