#include "resolver/code/exits.h"

namespace heatline::code {

Exits exitsOf(const ElfImage& image, const AddressRange& routine) {
  using enum Instruction::Flow;
  Exits exits{.runsOn = true};
  for (uint64_t address = routine.low; address < routine.high;) {
    const std::optional<Instruction> next = instructionAt(image, address);
    exits.isWhole = next.has_value();
    if (!next) break;
    if (next->flow != Padding) exits.runsOn = next->flow == Next || next->flow == Branch;
    if (next->flow == Call ||
        ((next->flow == Jump || next->flow == Branch) && !(next->target && routine.contains(*next->target))))
      exits.instructions.push_back(*next);
    address = next->end;
  }
  return exits;
}

}  // namespace heatline::code
