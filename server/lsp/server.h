#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "resolver/core/search_paths.h"

namespace heatline::lsp {

/// Sees to it that the binaries get indexes.
using StartIndexing = std::function<void(const std::vector<std::filesystem::path>&, const SearchPaths&)>;

/// Serves one client over two descriptors until it leaves or the process `editor` ends, and returns the exit
/// status.
int serve(int input, int output, std::optional<pid_t> editor = std::nullopt,
          const StartIndexing& startIndexing = {});

}  // namespace heatline::lsp
