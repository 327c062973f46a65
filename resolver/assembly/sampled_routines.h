#pragma once

#include "resolver/api/assembly.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/code/disassembly.h"
#include "resolver/heat/symbolized_profile.h"

namespace heatline {

/// A routine whose code is here, and that holds locations of a profile.
struct SampledRoutine {
  const MappedBinary* mapped = nullptr;
  code::Routine routine;
  int64_t weight = 0;
  /// All of the profile's locations in it, by their addresses.
  std::vector<std::pair<uint64_t, LocationId>> locations;

  const Binary& binary() const { return *mapped->binary(); }
  /// Adds the locations that lie in `instruction`. A caller's lies on the last byte of its call.
  void addLocationsIn(const code::Instruction& instruction, std::vector<LocationId>& found) const;
};

/// Returns the routines that hold `wanted`, the heaviest first.
std::vector<SampledRoutine> routinesHolding(const WeightedLocations& wanted,
                                            const SymbolizedProfile& symbolized);

}  // namespace heatline
