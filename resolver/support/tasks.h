#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace heatline {

/// Runs one job's tasks on a few threads, in the order added. A task may add more.
class Tasks {
public:
  /// Gets its thread's number, from 0, which selects whatever threads cannot share.
  using Task = std::function<void(unsigned thread)>;

  Tasks(unsigned threads, std::stop_token stop);
  /// Drops the tasks that have not started, and waits for the others.
  ~Tasks();

  void add(Task task);
  /// Ahead of those that wait.
  void addFirst(Task task);
  /// While the caller has work that all else waits for, one thread fewer is used, if that leaves any.
  void spareOneCore(bool spare);
  /// Returns when all are done. Throws Cancelled, or what the first failing task threw.
  void wait();

private:
  void work(unsigned thread);

  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable added_, finished_;
  std::deque<Task> queue_;
  size_t running_ = 0, mostRunning_;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace heatline
