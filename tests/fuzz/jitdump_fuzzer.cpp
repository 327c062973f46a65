#include "resolver/profile/perf/records/jitdump.h"
#include "resolver/support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) try {
  const heatline::perf::Jitdump dump({data, size});
  for (uint64_t address = 0; address < 0x100; address += 7)
    for (const std::optional<uint64_t> time : {std::optional<uint64_t>(), std::optional(address)})
      if (const auto code = dump.codeAt(address, time)) dump.framesAt(*code, address);
  return 0;
} catch (const heatline::Error&) {
  return 0;
}
