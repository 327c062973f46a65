#pragma once

#include <chrono>

namespace heatline {

/// Sleeps until the processors have been mostly idle for a quarter of a second, but no longer than `limit`.
/// Background work slows a script's next command even at the lowest priority, since they share caches and
/// memory.
void awaitIdleProcessors(std::chrono::milliseconds limit);

}  // namespace heatline
