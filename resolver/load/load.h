#pragma once

#include "resolver/api/environment.h"
#include "resolver/binary/library.h"
#include "resolver/heat/recording.h"

namespace heatline {

std::shared_ptr<const Recording> loadRecording(const std::vector<std::filesystem::path>& paths,
                                               bool keepTimes, const Environment& environment,
                                               Library& library);
/// See Resolver::placeAgain.
std::shared_ptr<const Recording> placeRecordingAgain(const Recording& recording,
                                                     const Environment& environment, Library& library);

}  // namespace heatline
