#include "server/record/idle.h"

#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

namespace heatline {
namespace {

/// Clock ticks since the boot, summed over all processors. They are 0 without /proc.
struct ProcessorTimes {
  uint64_t busy = 0, idle = 0;
};

ProcessorTimes processorTimes() {
  std::string name;
  uint64_t user = 0, nice = 0, system = 0, idle = 0;
  std::ifstream("/proc/stat") >> name >> user >> nice >> system >> idle;
  return {user + nice + system, idle};
}

}  // namespace

void awaitIdleProcessors(std::chrono::milliseconds limit) {
  constexpr std::chrono::milliseconds step(250);
  for (; limit >= step; limit -= step) {
    const ProcessorTimes before = processorTimes();
    std::this_thread::sleep_for(step);
    const ProcessorTimes after = processorTimes();
    if (3 * (after.busy - before.busy) <= after.idle - before.idle) return;
  }
}

}  // namespace heatline
