#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace heatline {

/// What a job is doing.
struct Progress {
  /// Such as "downloading libc.so.6". It stays the same while the step goes on.
  std::string_view step;
  /// How far the whole job is, from 0 to 1.
  std::optional<double> done;
  /// Such as "120 of 900 kB"; may be empty.
  std::string_view figures;

  std::string text() const {
    return figures.empty() ? std::string(step) : std::string(step).append(": ").append(figures);
  }
};

/// How the caller follows and ends slow work.
struct Job {
  std::stop_token stop;
  /// It may be empty, and is called on any thread.
  std::function<void(const Progress&)> onProgress;

  void report(std::string_view step, std::optional<double> done = std::nullopt,
              std::string_view figures = {}) const {
    if (onProgress) onProgress({step, done, figures});
  }
};

}  // namespace heatline
