#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "resolver/profile/profile.h"

namespace heatline::perf {

/// The fields of perf_event_attr that the reader needs.
struct Attr {
  uint32_t type = 0;
  uint64_t config = 0;
  /// The weight of samples that lack PERF_SAMPLE_PERIOD.
  uint64_t period = 0;
  /// Samples per second, or 0 if the period is fixed.
  uint64_t frequency = 0;
  uint64_t sampleType = 0;
  uint64_t readFormat = 0;
  uint64_t branchSampleType = 0;
  uint64_t userRegisters = 0;
  uint32_t breakpointType = 0;
  uint64_t breakpointAddress = 0;
  uint8_t precision = 0;
  bool inherit = false;
  bool excludeUser = false;
  bool excludeKernel = false;
  bool excludeHypervisor = false;
  bool excludeHost = false;
  bool excludeGuest = false;
  /// Whether records other than samples end with a time and an id.
  bool sampleIdAll = false;
  /// Whether the event has a ring buffer that keeps the newest records, as with `perf record --overwrite`.
  bool overwrites = false;
  /// Whether the kernel writes a record each time that a thread leaves or gets a CPU.
  bool recordsSwitches = false;
  /// Whether its times are by CLOCK_MONOTONIC, as with `perf record -k mono`.
  bool hasMonotonicTimes = false;

  bool samples(uint64_t field) const { return (sampleType & field) != 0; }
};

constexpr size_t smallestAttrSize = 64;

/// Accepts any size, because perf_event_attr only grows at its end. Missing fields are zero.
Attr parseAttr(std::string_view bytes, std::endian order);

/// The name that perf gives an event when the recording has none, such as "cycles:uH".
std::string defaultName(const Attr& attr);
/// The type number of the PMU that a generic event is bound to on a hybrid processor, or 0.
uint32_t corePmuOf(const Attr& attr);
std::string_view unitOf(const Attr& attr);
StackKind stacksOf(const Attr& attr);
/// `isExact` says whether the processor marked each sample as exact. The event's name proves nothing.
Skid skidOf(const Attr& attr, bool isExact);
bool isClock(const Attr& attr);
/// Whether this is the event through which `perf record --off-cpu` writes its waits.
bool isOffCpu(const Attr& attr, std::string_view name);
/// A dummy event counts nothing. perf uses it to collect mmap and task records.
bool isDummy(const Attr& attr);

}  // namespace heatline::perf
