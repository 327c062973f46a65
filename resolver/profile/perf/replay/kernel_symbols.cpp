#include "resolver/profile/perf/replay/kernel_symbols.h"

#include <iterator>

#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/support/error.h"

namespace heatline::perf {

bool KernelSymbols::apply(const Record& record) {
  constexpr size_t longestName = 512;  // KSYM_NAME_LEN
  Cursor fields = record.fields();
  const uint64_t start = fields.u64();
  const uint32_t size = fields.u32();
  fields.skip(2);  // type
  const bool isRemoved = (fields.u16() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
  const std::string_view name = fields.trailingText();
  if (!fields.ok() || size > UINT64_MAX - start) return false;

  code_.erase(start);
  if (isRemoved || size == 0 || start == 0) return true;  // 0 is a hidden address
  // Code that a new symbol overlaps is gone, although the record of its removal was lost. But perf gives a
  // whole page to each trampoline that is older than the recording, and that page may hold programs too.
  if (size % 4096 != 0 || name.starts_with("bpf_prog_"))
    code_.erase(code_.lower_bound(start), code_.lower_bound(start + size));
  if (code_.size() == limits::objects)
    throw Error("the recording has more than {} kernel symbols at a time, which is the limit",
                limits::objects);
  code_.emplace(start, Code{size, std::string(name.substr(0, longestName))});
  return true;
}

std::optional<LocationId> KernelSymbols::locate(uint64_t address, ProfileBuilder& builder) const {
  const auto after = code_.upper_bound(address);
  if (after == code_.begin()) return std::nullopt;
  const auto& [start, code] = *std::prev(after);
  if (address - start >= code.size) return std::nullopt;
  return builder.location({builder.object(generatedKernelCode(code.name)),
                           builder.recorded({.frames = {{code.name}}, .hasPosition = true}), address});
}

}  // namespace heatline::perf
