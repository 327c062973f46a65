#include "resolver/support/tasks.h"

#include <utility>

#include "resolver/support/error.h"

namespace heatline {

Tasks::Tasks(unsigned threads, std::stop_token stop)
    : stop_(std::move(stop)), cores_(threads), inUse_(threads) {
  const std::lock_guard lock(mutex_);
  for (unsigned thread = 0; thread < threads; ++thread)
    cores_.bind(threads_.emplace_back([this, thread] { work(thread); }).native_handle(), thread);
}

Tasks::~Tasks() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  for (std::jthread& thread : threads_) cores_.unbind(thread.native_handle());
  added_.notify_all();
}

void Tasks::add(Task task) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(task));
  added_.notify_all();
}

void Tasks::addFirst(Task task) {
  const std::lock_guard lock(mutex_);
  queue_.push_front(std::move(task));
  added_.notify_all();
}

void Tasks::spareOneCore(bool spare) {
  const std::lock_guard lock(mutex_);
  inUse_ = threads_.size() - (spare && threads_.size() > 1 ? 1 : 0);
  added_.notify_all();
}

void Tasks::wait() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return queue_.empty() && running_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  throwIfStopped(stop_);
}

void Tasks::work(unsigned thread) {
  std::unique_lock lock(mutex_);
  const auto isDue = [&] { return closing_ || (!queue_.empty() && thread < inUse_); };
  bool isBound = true;  // by the constructor
  while (true) {
    if (!isBound && !isDue()) {
      isBound = true;
      lock.unlock();
      cores_.bind(pthread_self(), thread);
      lock.lock();
    }
    added_.wait(lock, isDue);
    if (closing_) return;
    Task task = std::move(queue_.front());
    queue_.pop_front();
    const bool wanted = !failure_ && !stop_.stop_requested();
    ++running_;
    lock.unlock();
    if (isBound) cores_.unbind(pthread_self());
    isBound = false;
    std::exception_ptr failure;
    try {
      if (wanted) task(thread);
    } catch (...) {
      failure = std::current_exception();
    }
    task = nullptr;
    lock.lock();
    if (!failure_) failure_ = std::move(failure);
    if (--running_ == 0 && queue_.empty()) finished_.notify_all();
  }
}

}  // namespace heatline
