#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <stop_token>
#include <utility>

namespace heatline {

/// An operation cannot go on. The message is for the user: it names the cause and, where there is one, the
/// remedy. It starts in lower case and has no full stop.
class Error : public std::runtime_error {
public:
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// Unwinds work that nobody waits for any more.
class Cancelled : public std::runtime_error {
public:
  Cancelled() : std::runtime_error("cancelled") {}
};

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace heatline
