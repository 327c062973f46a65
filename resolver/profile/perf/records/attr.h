#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "resolver/profile/profile.h"

namespace heatline::perf {

/// What the reader needs of a perf_event_attr.
struct Attr {
  uint32_t type = 0;
  uint64_t config = 0;
  /// The weight of a sample that has none of its own.
  uint64_t period = 0;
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

  bool samples(uint64_t field) const { return (sampleType & field) != 0; }
};

constexpr size_t smallestAttrSize = 64;

/// Takes any size: the structure has only ever grown at its end, and absent fields are zero.
Attr parseAttr(std::string_view bytes, std::endian order);

/// The name that perf gives an event when the recording has none, such as "cycles:uH".
std::string defaultName(const Attr& attr);
std::string_view unitOf(const Attr& attr);
StackKind stacksOf(const Attr& attr);
/// Such an event counts nothing. It carries the records about maps and threads.
bool isDummy(const Attr& attr);

}  // namespace heatline::perf
