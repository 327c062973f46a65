#pragma once

#include "resolver/heat/frames.h"

namespace heatline {

/// Returns a key for the line that lasts through edits elsewhere in its file. It starts with '@'.
std::string keyOfLine(const Frames& frames, LineId line);

/// Returns the line of a key: the one with its text and number, or else the only one of its file with its
/// text.
std::optional<LineId> lineWithKey(const Frames& frames, const std::string& key);

}  // namespace heatline
