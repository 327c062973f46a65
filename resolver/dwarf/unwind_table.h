#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>

#include "resolver/core/address.h"
#include "resolver/core/unwind_rule.h"
#include "resolver/dwarf/handle.h"

namespace heatline::dwarf {

/// A binary's call frame information, for one thread at a time.
class UnwindTable {
public:
  /// `debug` is where a .debug_frame may be, or null.
  UnwindTable(const ElfImage& runtime, const DebugSections* debug);

  /// From .eh_frame, or else from .debug_frame. Nothing where neither has a rule that fits UnwindRule.
  std::optional<UnwindRule> at(ElfAddress address);

private:
  Dwarf_CFI* debugFrame();

  uint16_t machine_;
  ElfHandle elf_;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> ehFrame_;
  const DebugSections* debug_;
  std::optional<Handle> debugHandle_;
};

}  // namespace heatline::dwarf
