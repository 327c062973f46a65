#pragma once

#include <filesystem>

namespace heatline::recording {

/// A place for perf to write to, beside the profile that the recording may come to replace. Whatever is still
/// there at the end is removed.
class PendingOutput {
public:
  /// Throws Error if `profile` cannot be written, or holds something that is not a recording.
  explicit PendingOutput(std::filesystem::path profile);
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  ~PendingOutput();

  /// An unused name, in a folder of its own.
  std::filesystem::path path() const { return folder_ / "recording"; }
  std::filesystem::path trialPath() const { return folder_ / "trial"; }

  /// Makes the recording the profile, and the profile before it FILE.old.
  void replaceProfile();
  /// Keeps the recording as FILE.failed, and returns that name.
  std::filesystem::path keepAside();

private:
  /// If a rename fails, the folder stays, and the Error says where the recording is.
  void move(const std::filesystem::path& from, const std::filesystem::path& to);

  std::filesystem::path profile_, folder_;
  bool isKept_ = false;
};

}  // namespace heatline::recording
