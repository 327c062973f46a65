#include "server/views/addresses.h"

#include <fmt/format.h>

#include "server/text/labels.h"
#include "server/text/plain_text.h"

namespace heatline {

Count samplesAt(const AddressMeaning& meaning, const Snapshot* snapshot) {
  Count count;
  for (const LocationId location : meaning.locations) count += snapshot->heat.locations[location];
  return count;
}

std::string meaningLabel(const AddressMeaning& meaning, const Snapshot* snapshot) {
  const std::string name = printable(std::filesystem::path(meaning.object).filename().native());
  std::string label = fmt::format("{}{}{:#x}", name,
                                  name.empty()                     ? ""
                                  : isInUpperHalf(meaning.address) ? " "
                                                                   : "+",
                                  meaning.address);
  if (!meaning.pids.empty())
    label += fmt::format(" in process {}{}", meaning.pids.front(),
                         meaning.pids.size() > 1 ? fmt::format(" and {} more", meaning.pids.size() - 1) : "");
  if (const Count count = samplesAt(meaning, snapshot))
    label += fmt::format(": {} of the samples ({})", percentLabel(shareOf(count, snapshot->heat.all)),
                         numberLabel(count.samples));
  return label;
}

}  // namespace heatline
