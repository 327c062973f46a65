#include "resolver/profile/perf/records/attr.h"

#include <fmt/core.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include <array>
#include <span>

#include "resolver/profile/perf/records/cursor.h"

namespace heatline::perf {
namespace {

std::string_view nameAt(std::span<const std::string_view> names, uint64_t index, std::string_view otherwise) {
  return index < names.size() ? names[index] : otherwise;
}

std::string cacheEventName(uint32_t config) {
  constexpr std::string_view caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::string_view accesses[] = {"loads", "stores", "prefetches"};
  constexpr std::string_view misses[] = {"load-misses", "store-misses", "prefetch-misses"};
  const bool missed = (config >> 16 & 0xff) == PERF_COUNT_HW_CACHE_RESULT_MISS;
  return fmt::format("{}-{}", nameAt(caches, config & 0xff, "unknown-cache"),
                     nameAt(missed ? misses : accesses, config >> 8 & 0xff, "unknown"));
}

std::string baseName(const Attr& attr) {
  constexpr std::string_view hardware[] = {
      "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
      "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
  constexpr std::string_view software[] = {
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
  // On hybrid processors, the upper 32 bits of the config select the core type.
  const auto generic = static_cast<uint32_t>(attr.config);
  switch (attr.type) {
  case PERF_TYPE_HARDWARE: return std::string(nameAt(hardware, generic, "unknown-hardware"));
  case PERF_TYPE_SOFTWARE: return std::string(nameAt(software, attr.config, "unknown-software"));
  case PERF_TYPE_HW_CACHE: return cacheEventName(generic);
  case PERF_TYPE_RAW: return fmt::format("raw {:#x}", attr.config);
  case PERF_TYPE_BREAKPOINT:
    return fmt::format(
        "mem:{:#x}:{}{}{}", attr.breakpointAddress, attr.breakpointType & HW_BREAKPOINT_R ? "r" : "",
        attr.breakpointType & HW_BREAKPOINT_W ? "w" : "", attr.breakpointType & HW_BREAKPOINT_X ? "x" : "");
  default: return fmt::format("pmu{}/config={:#x}/", attr.type, attr.config);
  }
}

std::string modifiersOf(const Attr& attr) {
  std::string letters;
  if (attr.excludeKernel || attr.excludeUser || attr.excludeHypervisor) {
    if (!attr.excludeKernel) letters += 'k';
    if (!attr.excludeUser) letters += 'u';
    if (!attr.excludeHypervisor) letters += 'h';
  }
  letters.append(attr.precision, 'p');
  // perf adds the H and G modifiers in exactly these cases.
  if (attr.excludeHost || attr.excludeGuest == !letters.empty()) {
    if (!attr.excludeHost) letters += 'H';
    if (!attr.excludeGuest) letters += 'G';
  }
  return letters;
}

}  // namespace

bool isClock(const Attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE &&
         (attr.config == PERF_COUNT_SW_CPU_CLOCK || attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool isOffCpu(const Attr& attr, std::string_view name) {
  return attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_BPF_OUTPUT &&
         name.starts_with("offcpu-time");
}

Attr parseAttr(std::string_view bytes, std::endian order) {
  std::array<char, PERF_ATTR_SIZE_VER3> padded{};
  bytes.copy(padded.data(), padded.size());
  Cursor fields({padded.data(), padded.size()}, order);

  Attr attr;
  attr.type = fields.u32();
  fields.skip(4);  // size
  attr.config = fields.u64();
  attr.period = fields.u64();
  attr.sampleType = fields.u64();
  attr.readFormat = fields.u64();
  const uint64_t flags = fields.u64();
  fields.skip(4);  // wakeup_events
  attr.breakpointType = fields.u32();
  attr.breakpointAddress = fields.u64();
  fields.skip(8);  // bp_len
  attr.branchSampleType = fields.u64();
  attr.userRegisters = fields.u64();
  fields.skip(4);  // sample_stack_user
  const int32_t clock = fields.i32();

  // Big-endian compilers lay bit fields out from the top of the word.
  const auto field = [&](int first, int width = 1) {
    return flags >> (order == std::endian::big ? 64 - first - width : first) & ((1U << width) - 1);
  };
  attr.inherit = field(1);
  attr.hasMonotonicTimes = field(25) && clock == 1;
  attr.excludeUser = field(4);
  attr.excludeKernel = field(5);
  attr.excludeHypervisor = field(6);
  attr.precision = field(15, 2);
  attr.sampleIdAll = field(18);
  attr.excludeHost = field(19);
  attr.excludeGuest = field(20);
  attr.recordsSwitches = field(26);
  attr.overwrites = field(27);
  if (field(10)) attr.frequency = attr.period;
  // With the freq flag, the period field holds samples per second. The kernel gives a clock the matching
  // fixed period. It keeps adjusting that of other events, which is then unknown.
  if (field(10)) attr.period = isClock(attr) && attr.period != 0 ? 1'000'000'000 / attr.period : 1;
  return attr;
}

std::string defaultName(const Attr& attr) {
  if (attr.type == PERF_TYPE_TRACEPOINT) return fmt::format("tracepoint:{}", attr.config);
  const std::string modifiers = modifiersOf(attr);
  return modifiers.empty() ? baseName(attr) : baseName(attr) + ':' + modifiers;
}

uint32_t corePmuOf(const Attr& attr) {
  const bool isGeneric = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
  return isGeneric ? static_cast<uint32_t>(attr.config >> 32) : 0;
}

std::string_view unitOf(const Attr& attr) { return isClock(attr) ? "nanoseconds" : "count"; }

StackKind stacksOf(const Attr& attr) {
  if (attr.samples(PERF_SAMPLE_STACK_USER)) return StackKind::Dwarf;
  if (attr.samples(PERF_SAMPLE_BRANCH_STACK) && (attr.branchSampleType & PERF_SAMPLE_BRANCH_CALL_STACK) != 0)
    return StackKind::Lbr;
  return attr.samples(PERF_SAMPLE_CALLCHAIN) ? StackKind::FramePointer : StackKind::None;
}

Skid skidOf(const Attr& attr, bool isExact) {
  if (isClock(attr)) return Skid::Timer;
  const bool isCountedInSoftware = attr.type == PERF_TYPE_SOFTWARE || attr.type == PERF_TYPE_TRACEPOINT;
  return isExact || isCountedInSoftware ? Skid::None : Skid::Counter;
}

bool isDummy(const Attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_DUMMY;
}

}  // namespace heatline::perf
