#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace heatline {

/// What the name of one of heatline's uprobe events says. It stands for all sites of some compiled lines, in
/// the source files whose base names give its stem.
///
/// A printed command names its events "app_c_L12", "app_c_L12_1" and so on. `heatline record` has one event
/// such as "app_c_L6_to14_b1a2b3c4d" for the counts, and adds "_v0", "_v1" and so on for those that fetch
/// values.
struct ProbeName {
  std::string stem;
  uint32_t firstLine = 0, lastLine = 0;
  /// The checksum of the binary's base name. Only `heatline record` gives it.
  std::optional<uint32_t> binary;
  bool isForValues = false;

  /// `event` has its group, as in "heatline:app_c_L12".
  static std::optional<ProbeName> parse(std::string_view event);
  static std::string stemOf(std::string_view sourcePath);
  static uint32_t checksumOf(std::string_view binaryPath);
  /// The name without its group, and without the suffix that tells the events of one probe apart.
  std::string text() const;

  auto operator<=>(const ProbeName&) const = default;
};

/// What one argument of a probe was, over all hits of one site.
struct FetchedValues {
  /// How often each value came. Once there are too many, new ones only count as `untracked`.
  std::map<int64_t, int64_t> numbers;
  std::map<std::string, int64_t, std::less<>> texts;
  int64_t untracked = 0, failedReads = 0;
  /// The bits of the least and the greatest number.
  std::optional<std::pair<int64_t, int64_t>> range;
};

}  // namespace heatline
