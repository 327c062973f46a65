#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>

namespace heatline {

/// A failure with a cause and a remedy for the user. Both start in lower case and have no full stop, and
/// what() joins the two.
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

  /// The remedy is to run a shell command.
  Error withRemedyCommand(std::string command) && {
    remedyCommand_ = std::move(command);
    return std::move(*this).withRemedy("run `{}`", remedyCommand_);
  }

  const std::string& cause() const { return cause_; }
  const std::string& remedy() const { return remedy_; }
  const std::string& remedyCommand() const { return remedyCommand_; }
  const char* what() const noexcept override { return message_.c_str(); }

private:
  std::string cause_, remedy_, remedyCommand_, message_;
};

/// Thrown to abandon work after a stop was requested.
class Cancelled : public std::runtime_error {
public:
  Cancelled() : std::runtime_error("cancelled") {}
};

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace heatline
