#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

#include "resolver/core/build_id.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// The executables, shared libraries, kernel modules and debug files under some folders, which are walked on
/// first use. The class is thread-safe.
class WorkspaceBinaries {
public:
  WorkspaceBinaries(std::vector<std::filesystem::path> roots, std::stop_token stop);

  const std::vector<std::filesystem::path>& all() const;
  std::vector<std::filesystem::path> ofBuild(const BuildId& id) const;

private:
  std::vector<std::filesystem::path> roots_;
  std::stop_token stop_;
  Lazy<std::vector<std::filesystem::path>> paths_;
  /// The build id of each element of `paths_`.
  Lazy<std::vector<BuildId>> buildIds_;
};

}  // namespace heatline
