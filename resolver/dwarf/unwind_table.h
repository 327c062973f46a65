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
  /// `debug` holds the sections that may include .debug_frame, or is null.
  UnwindTable(const ElfImage& runtime, const DebugSections* debug);

  /// Looks in .eh_frame, then in .debug_frame. Returns nothing if there is no rule that fits UnwindRule.
  /// `end` gets the address at which the table's next row starts, if there is a row.
  std::optional<UnwindRule> at(ElfAddress address, uint64_t* end = nullptr);

private:
  Dwarf_CFI* debugFrame();

  uint16_t machine_;
  ElfHandle elf_;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> ehFrame_;
  const DebugSections* debug_;
  std::optional<Handle> debugHandle_;
};

}  // namespace heatline::dwarf
