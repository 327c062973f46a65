#pragma once

#include <elfutils/libdwfl.h>

#include <memory>

#include "resolver/dwarf/line_program.h"
#include "resolver/elf/debug_sections.h"

namespace heatline::dwarf {

/// libdw's view of one file. It is filled in lazily and without locks, so it belongs to one thread at a time.
class Handle {
public:
  /// The sections for lines are inflated. Throws Error.
  explicit Handle(const DebugSections& sections);

  Dwarf* get() const { return dwarf_; }
  const LineSections& lineSections() const { return lineSections_; }

private:
  void relocate(const ElfImage& module);

  ElfHandle elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> owned_{nullptr, dwarf_end};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> relocator_{nullptr, dwfl_end};
  Dwarf* dwarf_ = nullptr;
  LineSections lineSections_;
};

}  // namespace heatline::dwarf
