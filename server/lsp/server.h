#pragma once

#include <sys/types.h>

#include <optional>

namespace heatline::lsp {

/// Serves one client over two descriptors until it leaves or the process `editor` ends, and returns the exit
/// status.
int serve(int input, int output, std::optional<pid_t> editor = std::nullopt);

}  // namespace heatline::lsp
