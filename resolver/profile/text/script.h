#pragma once

#include "resolver/profile/text/lines.h"

namespace heatline::text {

/// What starts a sample. `perf script -F ip,sym` has nothing but a blank line between call chains.
enum class ScriptLayout { ChainsAlone, Headers, TimedHeaders };

/// Nothing if these are not the first lines of `perf script` text.
std::optional<ScriptLayout> scriptLayout(Opening opening);

Profile readScript(Stream& stream, ScriptLayout layout, const ReadOptions& options);

}  // namespace heatline::text
