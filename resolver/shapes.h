#pragma once

#include "resolver/resolver.h"

namespace heatline {

/// See Resolver::shapes. No task may be running.
std::map<FileId, LineShapes> shapesOf(const Recording& recording, const std::set<FileId>& files);

}  // namespace heatline
