#include "resolver/support/home_cores.h"

#include <algorithm>

namespace heatline {

HomeCores::HomeCores(unsigned threads) {
  if (threads < 2 || sched_getscheduler(0) == SCHED_IDLE ||
      sched_getaffinity(0, sizeof allowed_, &allowed_) != 0 ||
      CPU_COUNT(&allowed_) != static_cast<int>(threads))
    return;
  for (int core = 0; cores_.size() < threads; ++core)
    if (CPU_ISSET(core, &allowed_)) cores_.push_back(core);
  std::ranges::rotate(cores_, std::ranges::upper_bound(cores_, sched_getcpu()));
}

void HomeCores::bind(pthread_t handle, unsigned thread) const {
  if (cores_.empty()) return;
  cpu_set_t home{};
  CPU_SET(cores_[thread], &home);
  pthread_setaffinity_np(handle, sizeof home, &home);
}

void HomeCores::unbind(pthread_t handle) const {
  if (!cores_.empty()) pthread_setaffinity_np(handle, sizeof allowed_, &allowed_);
}

}  // namespace heatline
