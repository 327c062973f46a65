#include "resolver/heat/frames.h"

#include <fmt/core.h>

#include "resolver/support/hash.h"

namespace heatline {

std::string Frames::keyOf(FunctionId id) const {
  const Function& function = functions[id];
  const std::hash<std::string> hash;
  const bool hasFile = function.definition != noId<LineId>;
  return fmt::format("#{:016x}", hashWords(hash(function.symbol),
                                           hasFile ? hash(files[lines[function.definition].file].path) : 0));
}

}  // namespace heatline
