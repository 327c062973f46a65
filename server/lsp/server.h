#pragma once

namespace heatline::lsp {

/// Serves one client over two descriptors until it leaves, and returns the exit status.
int serve(int input, int output);

}  // namespace heatline::lsp
