#pragma once

#include "resolver/profile/stream.h"

namespace heatline::text {

/// Whether it is JSON that starts as a processed profile of the Firefox profiler does. samply writes those.
bool isFirefoxProfile(std::string_view head);

Profile readFirefoxProfile(Stream& stream, const ReadOptions& options);

}  // namespace heatline::text
