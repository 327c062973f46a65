#pragma once

#include <string>
#include <string_view>

namespace heatline {

/// Returns an error message for a file that is not a profile: what it seems to be, and what to do.
std::string describeForeign(std::string_view head);

}  // namespace heatline
