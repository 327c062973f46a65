#pragma once

#include <map>
#include <string>

#include "resolver/profile/perf/records/events.h"
#include "resolver/profile/perf/records/record.h"
#include "resolver/profile/profile.h"

namespace heatline::perf {

constexpr std::string_view kernelPath = "[kernel.kallsyms]";

/// The numbers of the header's optional sections.
enum Feature : uint64_t {
  BuildIdFeature = 2,
  HostnameFeature = 3,
  ReleaseFeature = 4,
  ArchitectureFeature = 6,
  CpusFeature = 7,
  EventNamesFeature = 12,
  FolderFeature = 24,
};

/// What a recording says about itself: a file in its header and features, a pipe in records.
struct Metadata {
  Machine machine;
  Events events;
  /// By path. A path that was recorded with two ids has an empty one, since either could be meant.
  std::map<std::string, BuildId, std::less<>> buildIds;

  /// Whether addFeature() has a use for it.
  static bool wants(uint64_t feature);
  /// Both return false for damaged content, and ignore what they do not know.
  bool addFeature(uint64_t feature, Words content);
  bool addToolRecord(const Record& record);
};

/// Without the mark that the kernel puts on a file that has been unlinked.
std::string_view withoutDeletedMark(std::string_view path);
/// Whether a path of the kernel's names a module: "/lib/modules/.../zram.ko.xz" or "[zram]".
bool isModulePath(std::string_view path);

}  // namespace heatline::perf
