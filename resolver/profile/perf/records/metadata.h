#pragma once

#include <map>
#include <string>

#include "resolver/profile/perf/records/events.h"
#include "resolver/profile/perf/records/record.h"
#include "resolver/profile/perf/records/tracepoints.h"
#include "resolver/profile/profile.h"

namespace heatline::perf {

constexpr std::string_view kernelPath = "[kernel.kallsyms]";

/// The numbers of the header's optional sections.
enum Feature : uint64_t {
  TracingDataFeature = 1,
  BuildIdFeature = 2,
  HostnameFeature = 3,
  ReleaseFeature = 4,
  ArchitectureFeature = 6,
  CpusFeature = 7,
  CommandLineFeature = 11,
  EventNamesFeature = 12,
  PmuNamesFeature = 16,
  FolderFeature = 24,
};

/// A recording's metadata. A file stores it in the header and features, and a pipe sends it as records.
struct Metadata {
  Machine machine;
  std::vector<std::string> commandLine;
  Events events;
  Tracepoints tracepoints;
  /// Whether perf was told to sample only a part of the run.
  bool hasPauses = false;
  /// Whether a thread may have run unseen between two of its records.
  bool hasGaps = false;
  /// The bytes of records after which perf was told to stop, or 0.
  uint64_t sizeLimit = 0;
  /// Whether perf was told to describe the running processes last. Only its command line shows that.
  bool describesAtEnd = false;
  /// Build ids by path, which perf read from the files when it ended. A path that was recorded with two
  /// different ids is ambiguous and maps to an empty id.
  std::map<std::string, BuildId, std::less<>> buildIds;

  /// Returns null unless the event is a tracepoint whose format is known.
  const Tracepoint* tracepointOf(const Attr& attr) const;

  /// Whether addFeature() reads this feature.
  static bool wants(uint64_t feature);
  /// These two functions return false for damaged content, and ignore unknown types.
  bool addFeature(uint64_t feature, Words content);
  bool addToolRecord(const Record& record);
};

/// Whether a kernel mapping's path names a module: "/lib/modules/.../zram.ko.xz" or "[zram]".
bool isModulePath(std::string_view path);

}  // namespace heatline::perf
