#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>

namespace heatline {

/// An operation cannot go on. The cause and the remedy are for the user. Each starts in lower case and has no
/// full stop, and what() joins the two.
class Error : public std::exception {
public:
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : cause_(fmt::format(format, std::forward<Arguments>(arguments)...)), message_(cause_) {}

  template <class... Arguments>
  Error withRemedy(fmt::format_string<Arguments...> format, Arguments&&... arguments) && {
    remedy_ = fmt::format(format, std::forward<Arguments>(arguments)...);
    if (!remedy_.empty()) message_ += "; " + remedy_;
    return std::move(*this);
  }

  const std::string& cause() const { return cause_; }
  /// Empty if there is none.
  const std::string& remedy() const { return remedy_; }
  const char* what() const noexcept override { return message_.c_str(); }

private:
  std::string cause_, remedy_, message_;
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
