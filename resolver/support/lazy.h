#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace heatline {

/// A value made by the first thread that asks for it, while the others wait.
template <class T>
class Lazy {
public:
  template <class Make>
  T& get(Make make) const {
    if (isMade()) return *value_;
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(make());
    isMade_.store(true, std::memory_order_release);
    return *value_;
  }

  /// Returns null if the value has not been made yet. Never blocks.
  T* ifMade() const { return isMade() ? &*value_ : nullptr; }

private:
  bool isMade() const { return isMade_.load(std::memory_order_acquire); }

  mutable std::atomic<bool> isMade_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace heatline
