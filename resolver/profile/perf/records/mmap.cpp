#include "resolver/profile/perf/records/mmap.h"

#include <algorithm>

#include "resolver/support/words.h"

namespace heatline::perf {

std::optional<Mmap> parseMmap(const Record& record) {
  Cursor fields = record.fields();
  Mmap mmap{.mode = record.mode(), .pid = fields.i32(), .tid = fields.i32(), .start = fields.u64()};
  mmap.end = mmap.start + std::min(fields.u64(), UINT64_MAX - mmap.start);
  mmap.offset = fields.u64();
  mmap.executable = !(record.misc & PERF_RECORD_MISC_MMAP_DATA);
  if (record.type == PERF_RECORD_MMAP2) {
    if (record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
      const std::string_view size = fields.bytes(4);
      const std::string_view padded = fields.bytes(20);
      if (fields.ok()) mmap.buildId = BuildId::fromBytes(padded.substr(0, static_cast<uint8_t>(size[0])));
    } else {
      fields.skip(8);  // device
      mmap.inode = fields.u64();
      mmap.generation = static_cast<uint32_t>(fields.u64());
    }
    fields.skip(8);  // protection and flags
  }
  mmap.path = fields.trailingText();
  mmap.isDeleted = text::dropSuffix(mmap.path, deletedMark);
  return fields.ok() ? std::optional(std::move(mmap)) : std::nullopt;
}

bool Mmap::isAnonymous() const { return buildId.empty() && perf::isAnonymous(path); }

bool isAnonymous(std::string_view path) {
  constexpr std::string_view prefixes[] = {"//anon",    "[anon",       "[heap]",  "[stack", "/anon_hugepage",
                                           "/dev/zero", "/dev/ashmem", "/memfd:", "/SYSV"};
  // libhugetlbfs copies a program's text into a temporary file.
  return path.empty() || text::contains(path, "/libhugetlbfs.tmp.") ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return path.starts_with(prefix); });
}

}  // namespace heatline::perf
