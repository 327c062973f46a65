#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace heatline {

/// What a job is doing.
struct Progress {
  /// The current step, such as "downloading libc.so.6". The text is constant during a step.
  std::string_view step;
  /// How far the whole job is, from 0 to 1.
  std::optional<double> done;
  /// Details such as "120 of 900 kB". May be empty.
  std::string_view figures;

  std::string text() const {
    return figures.empty() ? std::string(step) : std::string(step).append(": ").append(figures);
  }
};

/// Lets the caller observe and cancel slow work.
struct Job {
  std::stop_token stop;
  /// This callback is optional, and may be called on any thread.
  std::function<void(const Progress&)> onProgress;

  void report(std::string_view step, std::optional<double> done = std::nullopt,
              std::string_view figures = {}) const {
    if (onProgress) onProgress({step, done, figures});
  }
};

}  // namespace heatline
