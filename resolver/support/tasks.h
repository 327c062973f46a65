#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "resolver/support/home_cores.h"

namespace heatline {

/// Runs one job's tasks on a few threads, in the order added. A task may add more.
class Tasks {
public:
  /// A task receives its thread's 0-based index, with which it can select per-thread state.
  using Task = std::function<void(unsigned thread)>;

  Tasks(unsigned threads, std::stop_token stop);
  /// Drops the tasks that have not started, and waits for the others.
  ~Tasks();

  void add(Task task);
  /// Adds a task at the front of the queue.
  void addFirst(Task task);
  /// While `spare` is set, uses one thread fewer (but at least one), leaving a core for the caller's work.
  void spareOneCore(bool spare);
  /// Waits for all tasks. Throws Cancelled, or the exception of the first task that failed.
  void wait();

private:
  void work(unsigned thread);

  std::stop_token stop_;
  HomeCores cores_;
  std::mutex mutex_;
  /// A new task wakes all threads, since any one of them may be spared or bound to a busy core.
  std::condition_variable added_, finished_;
  std::deque<Task> queue_;
  size_t running_ = 0;
  /// The threads from this number on start no task.
  size_t inUse_;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace heatline
