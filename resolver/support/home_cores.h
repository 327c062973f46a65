#pragma once

#include <pthread.h>
#include <sched.h>

#include <vector>

namespace heatline {

/// Has each thread of a pool wake up on a core of its own. Some schedulers wake a thread on the busy core of
/// its waker, and leave it there for longer than a load takes.
///
/// With fewer threads than cores, or at idle priority, it does nothing: the kernel knows which cores are
/// free.
class HomeCores {
public:
  /// The last thread gets the caller's core.
  explicit HomeCores(unsigned threads);

  /// Binds a thread that is about to sleep.
  void bind(pthread_t handle, unsigned thread) const;
  /// Lets a thread run anywhere again, so that it can avoid a core that another program takes.
  void unbind(pthread_t handle) const;

private:
  cpu_set_t allowed_{};
  std::vector<int> cores_;
};

}  // namespace heatline
