#pragma once

#include "resolver/api/assembly.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/binary/source_placer.h"

namespace heatline {

/// Gives instructions their inline chains, with the lines placed in the source files. First add all
/// instructions, and then finish.
class ChainResolver {
public:
  void add(const MappedBinary& mapped, uint64_t address);
  /// Returns the chains in the order of add(), and fills `sources`.
  std::vector<InstructionSources::Chain> finish(const Environment& environment, Tasks& tasks,
                                                InstructionSources& sources);

private:
  SourcePlacer placer_;
  std::map<const MappedBinary*, size_t> origins_;
  std::vector<Resolution> resolutions_;
};

}  // namespace heatline
