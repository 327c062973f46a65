#include "resolver/load/sample_fit.h"

#include <set>

#include "resolver/code/instruction.h"

namespace heatline {
namespace {

/// Returns nothing if the code before the address cannot be decoded.
std::optional<bool> startsInstruction(const Binary& binary, uint64_t address) {
  if (binary.runtime().codeSectionAt(address) == nullptr) return false;
  const std::optional<code::Routine> routine = binary.routines().at(address);
  if (!routine) return std::nullopt;
  uint64_t next = routine->range.low;
  while (next < address) {
    const std::optional<code::Instruction> instruction = code::instructionAt(binary.runtime(), next);
    if (!instruction) return std::nullopt;
    next = instruction->end;
  }
  return next == address;
}

}  // namespace

bool samplesContradict(const Profile& profile, ObjectId object, const MappedBinary& mapped) {
  if (!mapped.binary() || !code::canDecode(mapped.binary()->runtime())) return false;
  constexpr size_t mostPositions = 32;
  std::set<uint64_t> positions;
  for (const Tally& tally : profile.tallies) {
    const Location& leaf = profile.locations[profile.stacks[tally.stack].location];
    if (leaf.object == object) positions.insert(leaf.position);
    if (positions.size() == mostPositions) break;
  }
  size_t misfits = 0;
  for (const uint64_t position : positions)
    if (const auto address = mapped.place(position, {});
        !address || !startsInstruction(*mapped.binary(), raw(*address)).value_or(true))
      ++misfits;
  // Data among hand-written code can mislead the decoder for a few addresses.
  return misfits >= 3 && misfits * 4 > positions.size();
}

}  // namespace heatline
