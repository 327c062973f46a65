#pragma once

#include "resolver/profile/perf/records/sample.h"

namespace heatline::perf {

/// Turns a sample of `perf record --off-cpu` into the wait that it stands for. Its time becomes that of the
/// wait's start, or none for a sum of waits. Returns false if it is damaged.
inline bool unpackOffCpuSample(Sample& sample, const Attr& attr) {
  // Since 2025, a BPF program writes the real fields into the raw data.
  if (attr.samples(PERF_SAMPLE_RAW)) {
    Cursor fields(sample.raw.bytes, sample.raw.order);
    sample.pid = fields.i32();
    sample.tid = fields.i32();
    sample.period = fields.u64();
    sample.chain = fields.words(fields.u64());
    if (!fields.ok()) return false;
    sample.mode = Mode::User;
    sample.ip = sample.chain.size() > 1 ? std::optional(sample.chain[1]) : std::nullopt;
  }
  // perf appends the sums when it ends, with times that it makes up.
  constexpr uint64_t firstMadeUpTime = 0xffffffff00000000;
  if (sample.time && *sample.time >= firstMadeUpTime) sample.time.reset();
  if (sample.time) *sample.time -= std::min(*sample.time, sample.period);
  return true;
}

}  // namespace heatline::perf
