#pragma once

#include "resolver/core/unwind_rule.h"
#include "resolver/core/variable.h"
#include "resolver/dwarf/die.h"

namespace heatline::dwarf {

/// What the locations of variables depend on at one probe site.
struct FetchContext {
  uint64_t address = 0, fileOffset = 0;
  uint16_t machine = 0;
  /// The function whose frame it is.
  Dwarf_Die function{};
  std::optional<UnwindRule::Value> cfa;
  /// Whether the site comes before the prologue, which stores the parameters in the frame.
  bool isEntry = false;
};

/// Fills in the variable's `fetches`, without their arguments' names, or else its `whyNot`.
void addFetches(Dwarf_Die die, const FetchContext& context, Variable& variable);

/// Gives each fetch a name that the kernel takes, and drops those beyond what one probe may have.
void nameArguments(std::vector<Variable>& variables);

}  // namespace heatline::dwarf
