#include "resolver/profile/perf/records/tail_description.h"

#include <algorithm>

#include "resolver/profile/perf/records/mmap.h"

namespace heatline::perf {

std::optional<TailDescription::Place> TailDescription::placeOf(const Record& record) {
  if (record.type == PERF_RECORD_KSYMBOL) return Place{-1, record.fields().u64()};
  if (record.type != PERF_RECORD_MMAP && record.type != PERF_RECORD_MMAP2) return std::nullopt;
  // A JIT's code area is recorded again whenever it grows, and was there before.
  const std::optional<Mmap> mmap = parseMmap(record);
  return mmap && !isAnonymous(mmap->path) ? std::optional(Place{mmap->pid, mmap->start}) : std::nullopt;
}

void TailDescription::note(const Record& record, uint64_t time) {
  if (const auto place = placeOf(record)) lastChanges_[*place] = std::max(lastChanges_[*place], time);
  const bool isExec = record.type == PERF_RECORD_COMM && (record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
  if (!isExec && record.type != PERF_RECORD_FORK) return;
  Cursor fields = record.fields();
  const int32_t pid = fields.i32();
  if (!isExec && fields.i32() == pid) return;  // a new thread
  if (Start& start = starts_[pid]; time >= start.time) start = {time, isExec};
}

uint64_t TailDescription::timeFor(const Record& record) const {
  const std::optional<Place> place = placeOf(record);
  const auto change = place ? lastChanges_.find(*place) : lastChanges_.end();
  const uint64_t changed = change != lastChanges_.end() ? change->second : 0;
  const bool isComm = record.type == PERF_RECORD_COMM;
  if (!isComm && record.type != PERF_RECORD_MMAP && record.type != PERF_RECORD_MMAP2) return changed;
  const auto start = starts_.find(record.fields().i32());
  // An exec gives the name itself.
  if (start == starts_.end() || (isComm && start->second.isExec)) return changed;
  return std::max(changed, start->second.time);
}

}  // namespace heatline::perf
