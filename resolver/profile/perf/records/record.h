#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "resolver/profile/perf/records/cursor.h"

namespace heatline::perf {

/// The record types that <linux/perf_event.h> lacks: the newest of the kernel's, and the perf tool's own.
enum RecordType : uint32_t {
  DeferredChainRecord = 22,
  FirstToolRecord = 64,
  AttrRecord = 64,
  EventTypeRecord = 65,
  TracingDataRecord = 66,
  BuildIdRecord = 67,
  FinishedRoundRecord = 68,
  AuxTraceRecord = 71,
  EventUpdateRecord = 78,
  FeatureRecord = 80,
  CompressedRecord = 81,
  FinishedInitRecord = 82,
  Compressed2Record = 83,
};

constexpr size_t recordHeaderSize = 8;

/// The CPU mode of an address. Other means a guest or a hypervisor.
enum class Mode : uint8_t { Kernel, User, Other };

struct Record {
  uint32_t type = 0;
  uint16_t misc = 0;
  Words body;

  Cursor fields() const { return {body.bytes, body.order}; }

  Mode mode() const {
    switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_KERNEL: return Mode::Kernel;
    case PERF_RECORD_MISC_USER: return Mode::User;
    default: return Mode::Other;
    }
  }
};

}  // namespace heatline::perf
