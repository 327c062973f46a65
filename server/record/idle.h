#pragma once

#include <chrono>

namespace heatline {

/// Sleeps until the processors have been mostly idle for a quarter of a second, but no longer than `limit`. A
/// low priority does not spare other programs' caches and memory, and the next one in a script may be
/// measured.
void awaitIdleProcessors(std::chrono::milliseconds limit);

}  // namespace heatline
