#pragma once

#include <string>
#include <string_view>

namespace heatline {

/// Says what a file that is no profile seems to be and what to do about it, as the text of an Error.
std::string describeForeign(std::string_view head);

}  // namespace heatline
