#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "resolver/profile/builder.h"
#include "resolver/profile/perf/records/record.h"

namespace heatline::perf {

/// The code that the kernel has generated, at one time: BPF programs and trampolines. Their addresses are
/// soon used again, so only the recording's own KSYMBOL records can name them.
class KernelSymbols {
public:
  /// Returns false for a damaged record.
  bool apply(const Record& record);
  /// Returns nullopt if no generated code is at the address.
  std::optional<LocationId> locate(uint64_t address, ProfileBuilder& builder) const;

private:
  struct Code {
    uint32_t size;
    std::string name;
  };
  /// Keyed by the start address.
  std::map<uint64_t, Code> code_;
};

}  // namespace heatline::perf
