#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>

namespace heatline {

/// How the caller follows and ends slow work.
struct Job {
  std::stop_token stop;
  /// What is being done, and how far the whole job is, from 0 to 1. In a step's text, figures follow a colon.
  /// Called on any thread; may be empty.
  std::function<void(std::string_view step, std::optional<double> done)> onProgress;

  void report(std::string_view step, std::optional<double> done = std::nullopt) const {
    if (onProgress) onProgress(step, done);
  }
};

}  // namespace heatline
