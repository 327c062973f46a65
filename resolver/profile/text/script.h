#pragma once

#include "resolver/profile/text/lines.h"

namespace heatline::text {

/// How samples are delimited. `perf script -F ip,sym` prints only a blank line between call chains.
enum class ScriptLayout { ChainsAlone, Headers, TimedHeaders };

/// Returns nullopt if `opening` does not look like `perf script` output.
std::optional<ScriptLayout> scriptLayout(Opening opening);

Profile readScript(Stream& stream, ScriptLayout layout, const ReadOptions& options);

}  // namespace heatline::text
