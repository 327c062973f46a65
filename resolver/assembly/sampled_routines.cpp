#include "resolver/assembly/sampled_routines.h"

#include <algorithm>
#include <map>

namespace heatline {
namespace {

const MappedBinary* mappedCodeAt(const SymbolizedProfile& symbolized, LocationId location) {
  const MappedBinary* mapped =
      symbolized.mappedBinaries->objects[symbolized.profile.locations[location].object].get();
  return mapped != nullptr && mapped->binary() && symbolized.frames.chains[location].address ? mapped
                                                                                             : nullptr;
}

}  // namespace

void SampledRoutine::addLocationsIn(const code::Instruction& instruction,
                                    std::vector<LocationId>& found) const {
  for (auto next = std::ranges::lower_bound(locations, std::pair(instruction.address, LocationId{}));
       next != locations.end() && next->first < instruction.end; ++next)
    found.push_back(next->second);
}

std::vector<SampledRoutine> routinesHolding(const WeightedLocations& wanted,
                                            const SymbolizedProfile& symbolized) {
  // The key is a routine's end, so that upper_bound finds the routine of an address.
  std::map<std::pair<const Binary*, uint64_t>, SampledRoutine> byEnd;
  const auto known = [&](const MappedBinary& mapped, uint64_t address) {
    const auto next = byEnd.upper_bound({mapped.binary().get(), address});
    const bool holds = next != byEnd.end() && next->first.first == mapped.binary().get() &&
                       next->second.routine.range.contains(address);
    return holds ? &next->second : nullptr;
  };
  for (const auto& [location, weight] : wanted) {
    const MappedBinary* mapped = mappedCodeAt(symbolized, location);
    if (mapped == nullptr) continue;
    const uint64_t address = *symbolized.frames.chains[location].address;
    if (SampledRoutine* routine = known(*mapped, address))
      routine->weight += weight;
    else if (const Binary& binary = *mapped->binary(); binary.runtime().hasCode())
      if (const auto found = binary.routines().at(address))
        byEnd.try_emplace({&binary, found->range.high}, SampledRoutine{mapped, *found, weight});
  }
  for (const LocationId location : symbolized.frames.chains.ids())
    if (const MappedBinary* mapped = mappedCodeAt(symbolized, location))
      if (const uint64_t address = *symbolized.frames.chains[location].address;
          SampledRoutine* routine = known(*mapped, address))
        routine->locations.emplace_back(address, location);

  std::vector<SampledRoutine> routines;
  routines.reserve(byEnd.size());
  for (auto& [end, routine] : byEnd) std::ranges::sort(routines.emplace_back(std::move(routine)).locations);
  std::ranges::sort(routines, {}, [](const SampledRoutine& routine) {
    return std::tuple(-routine.weight, std::string_view(routine.mapped->object().path),
                      routine.routine.range.low);
  });
  return routines;
}

}  // namespace heatline
