#pragma once

namespace heatline::cli {

/// Returns 0 for a result, 1 for none and 2 for wrong usage. After a result it ends the process itself, since
/// taking a large binary's tables apart would only keep the user waiting.
int runCommandLine(int count, char** arguments);

}  // namespace heatline::cli
