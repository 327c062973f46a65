#pragma once

#include <mutex>
#include <optional>

namespace heatline {

/// A value made by the first thread that asks for it, while the others wait.
template <class T>
class Lazy {
public:
  template <class Make>
  T& get(Make make) const {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace heatline
