#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "resolver/core/compiled_frame.h"
#include "resolver/dwarf/die.h"
#include "resolver/dwarf/handle.h"
#include "resolver/dwarf/split_files.h"
#include "resolver/support/hash.h"

namespace heatline::dwarf {

/// One thread's access to a binary's DWARF. It turns DIEs into files, functions and names, and caches them.
/// The files and functions belong to the pool, and any thread may read them.
class Reader {
public:
  Reader(const DebugSections& sections, const DebugSections::Replacements& replacements,
         const DebugSections* alt, const SplitFiles& splitFiles, CompiledFramePool& pool);

  Dwarf* dwarf() const { return main_.get(); }

  /// Returns the root DIE of the split unit, or nothing if its file is missing.
  std::optional<Dwarf_Die> splitRootOf(Dwarf_Die skeleton);

  /// Returns nothing if the unit has no line table. Throws Error if the table is damaged.
  std::optional<LineProgram> linesOf(Dwarf_CU* unit) const;
  const std::vector<FileEntry>& filesOf(Dwarf_CU* unit) { return tableOf(unit).entries; }
  const CompiledFile* file(Dwarf_CU* unit, uint64_t index);

  /// The function that a subprogram or an inlined call is a copy of. Null if it has no name.
  const CompiledFunction* functionOf(Dwarf_Die die);
  /// An inlined call's place in its caller, as a frame without a function.
  CompiledFrame callSiteOf(Dwarf_Die die);

  struct Scopes {
    /// The qualifier of the name, such as "demo::Tree::".
    std::string prefix;
    bool inFunction = false;
    std::optional<Dwarf_Die> innermostClass;
    const CompiledFunction* innermostFunction = nullptr;
  };
  Scopes scopesAround(Dwarf_Die die);

private:
  struct FileTable {
    std::string_view compilationFolder;
    std::vector<FileEntry> entries;
    std::vector<const CompiledFile*> files;
  };
  struct Nest {
    uint64_t begin, end;
  };

  Dwarf_CU* openSplitUnit(Dwarf_Die skeleton);
  Dwarf_Die rootWithLines(Dwarf_CU* unit) const;
  FileTable& tableOf(Dwarf_CU* unit);
  const CompiledFunction* describe(Dwarf_Die die);
  const CompiledFunction* coroutineOf(Dwarf_Die actor, std::string_view name);
  const std::vector<Nest>& nestsIn(Dwarf_Die& parent);

  // `main_` points to `alt_`, so it is declared later and destroyed first.
  std::optional<Handle> alt_;
  Handle main_;
  const ElfImage& image_;
  const SplitFiles& splitFiles_;
  CompiledFramePool& pool_;
  std::unordered_map<Dwarf_CU*, FileTable> tables_;
  /// These link split units and skeletons both ways, because libdw cannot find a split unit's skeleton.
  std::unordered_map<Dwarf_CU*, Dwarf_CU*> skeletons_, splits_;
  // These are keyed by the DIE's memory address, since offsets repeat between the main, dwz and .dwo files.
  tsl::robin_map<const void*, const CompiledFunction*, WordHash> functions_;
  std::unordered_map<const void*, std::vector<Nest>> nests_;
  int describing_ = 0;
};

}  // namespace heatline::dwarf
