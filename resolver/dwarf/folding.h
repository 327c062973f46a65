#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "resolver/dwarf/debug_info.h"

/// Identical code folding: the linker keeps one copy of equal functions, and only a call site still says
/// which of them was meant. lld and mold point the others' DIEs at no code, but keep their rows in the line
/// table.
namespace heatline::dwarf {

/// Whether the file is from a linker that can fold functions. GNU ld cannot.
bool mayHaveFoldedCode(const ElfImage& image);

/// Finds the functions that calls were written for. It uses the reader of one thread.
class CallOrigins {
public:
  CallOrigins(const DebugInfo& info, unsigned thread)
      : info_(info), reader_(info.reader(thread)), thread_(thread) {}

  /// Returns the function that the instruction `call` names, if that is not the one which `entry`, its
  /// target, resolves to.
  std::optional<BodyId> otherFunctionAt(ElfAddress entry, const AddressRange& call);

private:
  using Definitions = std::multimap<std::string_view, uint64_t>;

  /// The symbols of a function's callees, by return address or, for clang's tail calls, by the jump's
  /// address.
  struct Callees {
    std::map<uint64_t, std::string_view> byEnd, byStart;
  };

  void addCallees(Dwarf_Die scope, Callees& callees, int depth);
  std::string_view calleeAt(const AddressRange& call, const BodyId& caller);
  const Definitions& definitionsIn(uint32_t unit);
  std::optional<BodyId> definitionIn(uint32_t unit, std::string_view symbol, ElfAddress entry);

  const DebugInfo& info_;
  Reader& reader_;
  unsigned thread_;
  std::map<BodyId, Callees> callees_;
  std::map<uint32_t, Definitions> definitions_;
};

/// Returns the chain at `address` for `body`, a function that was folded into the code at `entry`.
Chain foldedChainAt(const DebugInfo& info, const BodyId& body, ElfAddress entry, ElfAddress address,
                    unsigned thread);

}  // namespace heatline::dwarf
