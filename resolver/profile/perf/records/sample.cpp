#include "resolver/profile/perf/records/sample.h"

namespace heatline::perf {
namespace {

// PERF_FORMAT_LOST and PERF_SAMPLE_BRANCH_COUNTERS, which the headers of some supported systems lack.
constexpr uint64_t formatLost = 1 << 4;
constexpr uint64_t branchCounters = 1 << 19;

CounterValues takeCounters(Cursor& fields, uint64_t format) {
  const size_t times =
      std::popcount(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  CounterValues counters{.count = 1, .stride = 1U + std::popcount(format & (PERF_FORMAT_ID | formatLost))};
  // A group has its times once, in front. A lone counter has them between its value and its id.
  const bool group = format & PERF_FORMAT_GROUP;
  if (group) {
    counters.count = fields.u64();
    fields.words(times);
  } else {
    counters.stride += times;
  }
  if (format & PERF_FORMAT_ID) counters.idPlace = group ? 1 : 1 + times;
  counters.words = fields.words(counters.count, counters.stride);
  return counters;
}

void takeBranches(Cursor& fields, uint64_t branchType, Sample& sample) {
  const uint64_t count = fields.u64();
  if (branchType & PERF_SAMPLE_BRANCH_HW_INDEX) fields.skip(8);
  const Words branches = fields.words(count, 3);
  if (branchType & branchCounters) fields.words(count);
  if (branchType & PERF_SAMPLE_BRANCH_CALL_STACK) sample.openCalls = branches;
}

void takeRegisters(Cursor& fields, uint64_t mask, UserState& user) {
  const uint64_t abi = fields.u64();
  if (abi == PERF_SAMPLE_REGS_ABI_NONE) return;  // a kernel thread
  user.is64Bit = abi & PERF_SAMPLE_REGS_ABI_64;
  user.mask = mask;
  user.registers = fields.words(std::popcount(mask));
}

void takeStack(Cursor& fields, UserState& user) {
  user.stackAsked = fields.u64();
  if (user.stackAsked == 0) return;
  const std::string_view copy = fields.bytes(user.stackAsked);
  user.stack = {copy.substr(0, fields.u64()), user.registers.order};
}

}  // namespace

bool parseSample(const Record& record, const Attr& attr, Sample& sample) {
  Cursor fields = record.fields();
  sample.mode = record.mode();
  if (attr.samples(PERF_SAMPLE_IDENTIFIER)) fields.skip(8);
  if (attr.samples(PERF_SAMPLE_IP)) sample.ip = fields.u64();
  if (attr.samples(PERF_SAMPLE_TID)) {
    sample.pid = fields.i32();
    sample.tid = fields.i32();
  }
  if (attr.samples(PERF_SAMPLE_TIME)) sample.time = fields.u64();
  for (const uint64_t unused : {PERF_SAMPLE_ADDR, PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU})
    if (attr.samples(unused)) fields.skip(8);
  sample.period = attr.samples(PERF_SAMPLE_PERIOD) ? fields.u64() : attr.period;
  if (attr.samples(PERF_SAMPLE_READ)) sample.counters = takeCounters(fields, attr.readFormat);
  if (attr.samples(PERF_SAMPLE_CALLCHAIN)) sample.chain = fields.words(fields.u64());
  if (attr.samples(PERF_SAMPLE_RAW)) sample.raw = {fields.bytes(fields.u32()), record.body.order};
  if (attr.samples(PERF_SAMPLE_BRANCH_STACK)) takeBranches(fields, attr.branchSampleType, sample);
  if (attr.samples(PERF_SAMPLE_REGS_USER)) takeRegisters(fields, attr.userRegisters, sample.user);
  if (attr.samples(PERF_SAMPLE_STACK_USER)) takeStack(fields, sample.user);
  return fields.ok();
}

}  // namespace heatline::perf
