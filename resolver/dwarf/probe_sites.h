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
  const SourceFile* file = nullptr;
  uint32_t line = 0;
  /// The function that the line is written in, and the one whose code holds the address. Null where DWARF
  /// has lines alone.
  const SourceFunction* owner = nullptr;
  const SourceFunction* container = nullptr;
  /// The entry of the owner's copy, which has its variables. Its offset is 0 without an owner.
  Body scope{};
};

/// Finds sites for one thread.
class SiteFinder {
public:
  SiteFinder(const DebugInfo& info, const SymbolTable& symbols, unsigned thread)
      : info_(info), symbols_(symbols), reader_(info.reader(thread)) {}

  /// It may be given null.
  using FileChoice = std::function<bool(const SourceFile*)>;

  /// One body's sites in the chosen files, those of the functions inlined into it too. Among them are the
  /// other files' sites at their addresses, which may lack an owner, and perhaps a few more.
  std::vector<Site> inBody(Body body, const FileChoice& isWanted) const;

  /// All sites of a unit at the addresses where it has one in a file called `name`.
  std::vector<Site> inUnit(size_t unit, std::string_view name) const;

private:
  const DebugInfo& info_;
  const SymbolTable& symbols_;
  Reader& reader_;
};

/// Keeps the sites at the addresses where one is `wanted`: those, and the other lines that start there.
void keepAddressesOf(std::vector<Site>& sites, const std::function<bool(const Site&)>& wanted);

/// Whether the last part of the file's path is `name`.
bool isCalled(const SourceFile* file, std::string_view name);

}  // namespace heatline::dwarf
