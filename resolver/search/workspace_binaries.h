#pragma once

#include <filesystem>
#include <stop_token>
#include <vector>

#include "resolver/core/build_id.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// The executables, libraries, modules and debug files under some folders, which are walked on first use.
/// Any thread may call it.
class WorkspaceBinaries {
public:
  WorkspaceBinaries(std::vector<std::filesystem::path> roots, std::stop_token stop);

  const std::vector<std::filesystem::path>& all() const;
  std::vector<std::filesystem::path> ofBuild(const BuildId& id) const;

private:
  std::vector<std::filesystem::path> roots_;
  std::stop_token stop_;
  Lazy<std::vector<std::filesystem::path>> paths_;
  /// In the order of `paths_`.
  Lazy<std::vector<BuildId>> buildIds_;
};

}  // namespace heatline
