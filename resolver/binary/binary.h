#pragma once

#include <map>
#include <optional>
#include <string>

#include "resolver/code/derived_rules.h"
#include "resolver/code/instruction.h"
#include "resolver/code/routines.h"
#include "resolver/core/index_room.h"
#include "resolver/core/variable.h"
#include "resolver/dwarf/probe_sites.h"
#include "resolver/dwarf/unwind_table.h"
#include "resolver/elf/dynamic_linking.h"
#include "resolver/elf/go_table.h"
#include "resolver/index/binary_index.h"
#include "resolver/search/finder.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// The result of looking up one instruction in a binary.
struct Resolution {
  /// The frames, innermost first. There may be none.
  std::vector<CompiledFrame> frames;
  /// The outermost function's name, where DWARF has none. It lives as long as the binary.
  std::string_view symbol;
  /// All symbols of the outermost function, if it is written in C or assembly.
  std::span<const Symbol> aliases;
  std::optional<uint64_t> address;
  /// `reason` says why the innermost frame has no line, and `caveat` why frames may be missing.
  std::optional<Reason> reason, caveat;
  std::string_view detail;
  BodyId body;
  /// Whether the frames come from the profile, and not from a binary.
  bool isRecorded = false;
  /// Whether the code is a part that gcc split off the outermost function, and calls from the rest of it.
  bool isSplitPart = false;
  /// The line of the outermost function's first instruction, if that function has no line of its own.
  uint32_t entryLine = 0;
};

/// A runtime image and its debug image. Each part is read when first needed, and kept. The class is
/// thread-safe; `thread` is the number of the calling Tasks thread.
class Binary {
public:
  /// `alt` has the sections of the dwz file, which other binaries may share. It is null without one.
  Binary(const FoundBinary& found, std::shared_ptr<const DebugSections> alt, unsigned threads);

  const ElfImage& runtime() const { return *runtime_; }
  const ElfImage& debug() const { return *debug_; }
  bool mayHaveFoldedCode() const { return mayHaveFoldedCode_; }
  bool isIntact() const;
  /// Throws Error if a file was written over, since all that was read from it is then in doubt.
  void checkIntact() const;

  bool hasIndex() const { return index_ != nullptr; }
  /// Lets the kernel take back what was read of the index and the code.
  void releasePages() const {
    if (!index_) return;
    index_->releasePages();
    if (const Section* code = runtime_->section(".text")) runtime_->releasePages(code->bytes);
  }
  /// Whether an index has been written since the binary was opened without one.
  bool hasMissedIndex() const { return !index_ && indexPlace_ && indexPlace_->open(); }
  /// Whether its DWARF was read, and would gain from an index that the cache does not have.
  bool lacksIndex() const;
  bool wasIndexJustTried() const { return indexPlace_ && indexPlace_->wasJustTried(); }
  /// See heatline::writeIndex.
  IndexOutcome writeIndex(const IndexRoom& room, Tasks& tasks) const;

  void inflateAhead(Tasks& tasks) const;
  /// Whether resolve() would not block to open the DWARF.
  bool isOpen() const { return hasIndex() || dwarf_.ifMade() != nullptr; }
  bool hasDwarf() const { return hasIndex() || dwarf() != nullptr; }
  /// Returns null if the binary has no readable DWARF.
  const dwarf::DebugInfo* dwarf() const;
  /// Returns .debug_str. Throws Error.
  std::string_view debugStrings() const { return sections_.bytesOf("str"); }
  const SymbolTable& symbols() const;
  const code::Routines& routines() const;
  code::Exits exitsOf(const AddressRange& routine) const;
  const DynamicLinking& dynamicLinking() const;
  bool isDynamicLinker() const { return dynamicLinking().exports.contains("_dl_debug_state"); }
  /// Returns the symbol that a call or jump goes to, also through the PLT. It is empty if that is not known.
  std::string_view calleeOf(const code::Instruction& instruction) const;
  /// Returns "memcpy" for the symbol "__memcpy_avx2" if memcpy is an ifunc here, and otherwise nothing.
  std::string_view ifuncOf(std::string_view implementation) const;

  /// Prepares the processor's cache for resolve().
  void prefetch(ElfAddress address) const {
    if (index_) index_->prefetchChain(raw(address));
  }
  Resolution resolve(ElfAddress address, unsigned thread) const;
  /// Resolves an address in code that the linker shares among equal functions, as part of the one at `body`.
  Resolution resolveFolded(ElfAddress address, const BodyId& body, unsigned thread) const;
  /// Returns the file's own rule or else one that its code shows. If it is known to hold for all calls up to
  /// some later address, `callsEnd` is set to that.
  std::optional<UnwindRule> unwindRule(ElfAddress address, uint64_t* callsEnd = nullptr) const;

  /// See dwarf::variablesAt. DebugInfo::prepareVariables must have been called.
  std::vector<Variable> variablesAt(const dwarf::Site& site, unsigned thread) const;

  /// See DebugInfo::someSources and dwarf::addShapes. Without DWARF, they give nothing. An index keeps the
  /// spellings of a file apart, so it cannot serve lists that those share.
  std::vector<std::string> someSources() const;
  void addShapes(size_t unit, std::span<const uint64_t> bodies, const dwarf::ShapeLists& lists,
                 bool areListsShared, unsigned thread) const;

  /// These three functions need DWARF. They wait for `tasks`, so only the owner of `tasks` may call them.
  /// `isWanted` gets the symbol of each function with code, on any thread.
  std::vector<const CompiledFunction*> functionsWhere(const std::function<bool(std::string_view)>& isWanted,
                                                      Tasks& tasks) const;
  /// The bodies with a copy of one of the functions, inlined or not. One may come several times.
  std::vector<const dwarf::Body*> bodiesWith(const std::set<const CompiledFunction*>& functions,
                                             Tasks& tasks) const;
  const std::vector<dwarf::Site>& sitesInFilesNamed(const std::string& name, Tasks& tasks) const;

private:
  struct OpenedDwarf {
    std::unique_ptr<dwarf::DebugInfo> info;
    std::string damage;
  };
  const OpenedDwarf& opened() const;
  const dwarf::Catalog& catalog(Tasks& tasks) const;
  dwarf::Chain chainAt(ElfAddress address, unsigned thread) const;
  /// Returns nothing unless `perf inject --jit` made this file from a function of V8.
  std::optional<dwarf::Chain> chainOfV8At(ElfAddress address, unsigned thread) const;
  /// Returns null unless this is a Go program.
  const GoTable* goTable() const;
  Resolution resolutionOf(dwarf::Chain chain, ElfAddress address) const;

  ImagePointer runtime_, debug_;
  unsigned threads_;
  bool mayHaveFoldedCode_;
  mutable CompiledFramePool pool_;
  std::optional<IndexPlace> indexPlace_;
  std::unique_ptr<BinaryIndex> index_;
  DebugSections sections_;
  std::shared_ptr<const DebugSections> altSections_;
  Lazy<OpenedDwarf> dwarf_;
  Lazy<std::unique_ptr<GoTable>> goTable_;
  Lazy<SymbolTable> symbols_;
  Lazy<code::Routines> routines_;
  Lazy<DynamicLinking> dynamicLinking_;
  Lazy<dwarf::Catalog> catalog_;
  mutable std::mutex exitsMutex_, unwindingMutex_;
  mutable std::map<std::pair<uint64_t, uint64_t>, code::Exits> exits_;
  mutable std::optional<dwarf::UnwindTable> unwinding_;
  mutable std::optional<code::DerivedRules> derivedRules_;
  mutable std::map<std::string, std::vector<dwarf::Site>> sitesByFile_;
  /// With an index, this has the bodies that were asked for, in place of the catalog.
  mutable std::map<BodyId, std::optional<dwarf::Body>> bodies_;
};

/// Turns a resolution's reason or caveat into a Problem. `binary` may be null, and `path` is the binary's
/// path as the user knows it.
Problem describe(Reason reason, std::string_view detail, const Binary* binary, const std::string& path,
                 bool isSystem);

}  // namespace heatline
