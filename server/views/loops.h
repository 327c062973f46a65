#pragma once

#include "server/views/lists.h"

namespace heatline {

/// A loop's head in today's text.
struct LoopAnnotation {
  uint32_t line;
  const HotLoop* loop;
  std::string label;
};

/// Returns the file's loops by their lines.
std::vector<LoopAnnotation> annotateLoops(const ViewContext& view, const SourceFile& file);

/// Ranks loops by the samples on their own instructions. An outer loop follows an inner one that has all its
/// samples. Without `everything`, only the workspace's loops are listed if it has any. A `limit` of 0 gives
/// all.
std::vector<const HotLoop*> hottestLoops(const ViewContext& view, bool everything, size_t limit);
Item loopItem(const ViewContext& view, const HotLoop& loop);

/// "scalar" or "256-bit vectors". It is empty if that is not known, or if only inner loops can tell.
std::string vectorLabel(const CompiledLoop& loop);

}  // namespace heatline
