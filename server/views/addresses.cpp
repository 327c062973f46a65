#include "server/views/addresses.h"

#include <fmt/format.h>

#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

Count samplesAt(const ResolvedAddress& resolved, const Snapshot* snapshot) {
  Count count;
  for (const LocationId location : resolved.locations) count += snapshot->heat.locations[location];
  return count;
}

std::string addressLabel(const ResolvedAddress& resolved, const Snapshot* snapshot) {
  const std::string name = printable(std::filesystem::path(resolved.object).filename().native());
  std::string label = fmt::format("{}{}{:#x}", name,
                                  name.empty()                      ? ""
                                  : isInUpperHalf(resolved.address) ? " "
                                                                    : "+",
                                  resolved.address);
  if (!resolved.pids.empty())
    label +=
        fmt::format(" in process {}{}", resolved.pids.front(),
                    resolved.pids.size() > 1 ? fmt::format(" and {} more", resolved.pids.size() - 1) : "");
  if (const Count count = samplesAt(resolved, snapshot))
    label += fmt::format(": {} of the samples ({})", percentLabel(shareOf(count, snapshot->heat.all)),
                         numberLabel(count.samples));
  return label;
}

}  // namespace heatline
