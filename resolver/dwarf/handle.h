#pragma once

#include <elfutils/libdwfl.h>

#include <memory>

#include "resolver/dwarf/line_program.h"
#include "resolver/elf/debug_sections.h"

namespace heatline::dwarf {

/// A libdw handle on one file. libdw fills it lazily without locks, so only one thread at a time may use it.
class Handle {
public:
  /// The sections of Need::Lines must already be inflated. Throws Error.
  /// With `hidesPath`, libdw does not learn where the file is. It then cannot prefer a .dwp package there,
  /// which it reads from version 0.191 on, to the split unit that it is given.
  explicit Handle(const DebugSections& sections, const DebugSections::Replacements& replacements = {},
                  bool hidesPath = false);

  Dwarf* get() const { return dwarf_; }
  const LineSections& lineSections() const { return lineSections_; }

  /// Has libdw link a skeleton to its split unit, in `dwo` if that is valid. Returns null if there is no such
  /// unit.
  Dwarf_CU* splitUnitOf(Dwarf_Die skeleton, const Descriptor& dwo);

private:
  /// Returns the section that is called .debug_ and `kind`, or null.
  Elf_Scn* sectionOf(const std::string& kind) const;
  void relocate(const ElfImage& module);

  const ElfImage& image_;
  ElfHandle elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> owned_{nullptr, dwarf_end};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> relocator_{nullptr, dwfl_end};
  Dwarf* dwarf_ = nullptr;
  LineSections lineSections_;
};

}  // namespace heatline::dwarf
