#pragma once

#include <functional>
#include <vector>

#include "resolver/core/site_kind.h"
#include "resolver/dwarf/catalog.h"
#include "resolver/elf/symbols.h"

namespace heatline::dwarf {

/// An instruction at which a source line begins and a probe can be placed.
struct Site {
  uint64_t address = 0;
  SiteKind kind = SiteKind::Statement;
  const CompiledFile* file = nullptr;
  uint32_t line = 0;
  /// `owner` is the function that the line is written in, and `container` the one whose code holds the
  /// address. Both are null where DWARF has only a line table.
  const CompiledFunction* owner = nullptr;
  const CompiledFunction* container = nullptr;
  BodyId body;
  /// The DIE offset of this copy of the owner, which lists its variables. It is 0 without an owner.
  uint64_t scope = 0;
  uint32_t column = 0;
};

struct SiteChoice {
  /// Returns false for files without wanted sites, so that they can be skipped. The argument may be null.
  std::function<bool(const CompiledFile*)> mayBeIn;
  std::function<bool(const Site&)> isWanted;
};

/// Finds sites for one thread.
class SiteFinder {
public:
  SiteFinder(const DebugInfo& info, const SymbolTable& symbols, unsigned thread)
      : info_(info), symbols_(symbols), thread_(thread) {}

  /// Returns the wanted sites of a body and of the functions inlined into it, and also the other sites at the
  /// same addresses, which may lack an owner.
  std::vector<Site> inBody(const Body& body, const SiteChoice& choice) const;
  /// Returns a unit's sites in files with the base name `name`, and the other sites at the same addresses.
  std::vector<Site> inUnit(size_t unit, std::string_view name) const;

private:
  const DebugInfo& info_;
  const SymbolTable& symbols_;
  unsigned thread_;
};

/// Whether the last part of the file's path is `name`.
bool hasBaseName(const CompiledFile* file, std::string_view name);

}  // namespace heatline::dwarf
