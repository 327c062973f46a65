#pragma once

#include <functional>
#include <vector>

#include "resolver/core/site_kind.h"
#include "resolver/dwarf/catalog.h"
#include "resolver/elf/symbols.h"

namespace heatline::dwarf {

/// An instruction at which a probe sees a line begin.
struct Site {
  uint64_t address = 0;
  SiteKind kind = SiteKind::Statement;
  const CompiledFile* file = nullptr;
  uint32_t line = 0;
  /// The function that the line is written in, and the one whose code holds the address. Null where DWARF
  /// has lines alone.
  const CompiledFunction* owner = nullptr;
  const CompiledFunction* container = nullptr;
  BodyId body;
  /// The offset of the entry of the owner's copy, which has its variables; 0 without an owner.
  uint64_t scope = 0;
};

struct SiteChoice {
  /// Spares the work on other files. It may be given null.
  std::function<bool(const CompiledFile*)> mayBeIn;
  std::function<bool(const Site&)> isWanted;
};

/// Finds sites for one thread.
class SiteFinder {
public:
  SiteFinder(const DebugInfo& info, const SymbolTable& symbols, unsigned thread)
      : info_(info), symbols_(symbols), thread_(thread) {}

  /// One body's wanted sites, those of the functions inlined into it too, and the other sites at their
  /// addresses, which may lack an owner.
  std::vector<Site> inBody(const Body& body, const SiteChoice& choice) const;
  /// All sites of a unit at the addresses where it has one in a file called `name`.
  std::vector<Site> inUnit(size_t unit, std::string_view name) const;

private:
  const DebugInfo& info_;
  const SymbolTable& symbols_;
  unsigned thread_;
};

/// Whether the last part of the file's path is `name`.
bool hasBaseName(const CompiledFile* file, std::string_view name);

}  // namespace heatline::dwarf
