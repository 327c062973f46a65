#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "resolver/core/problem.h"
#include "resolver/dwarf/line_index.h"
#include "resolver/dwarf/scopes.h"
#include "resolver/support/lazy.h"

namespace heatline::dwarf {

/// The inline chain that DWARF gives for one address.
struct Chain {
  /// Innermost first.
  std::vector<CompiledFrame> frames;
  /// Why the chain is incomplete, if the files are at fault: BadBinary or DwoMissing.
  std::optional<Reason> fault;
  /// The missing file, or what is damaged. It lives as long as the binary.
  std::string_view detail;
  BodyId body;
};

/// One compilation unit. Its line index, its function index and each function's inline tree are built when
/// first needed. The class is thread-safe if each thread passes its own Reader.
class Unit {
public:
  Unit(const ElfImage& image, uint64_t offset) : image_(image), offset_(offset) {}

  /// Returns the unit's root DIE in the main file, which is a skeleton under split DWARF.
  std::optional<Dwarf_Die> root(Reader& reader) const;
  /// Returns the root DIE that has the functions under it, or nothing if a .dwo file is missing.
  std::optional<Dwarf_Die> fullRoot(Reader& reader) const;
  /// Returns the DIE at `offset` in the same file as fullRoot().
  std::optional<Dwarf_Die> entry(uint64_t offset, Reader& reader) const;
  /// The addresses that the unit has code for.
  std::vector<AddressRange> coverage(Reader& reader) const;
  /// Returns null if the line table is missing or damaged.
  const LineIndex* lines(Reader& reader) const;

  const CompiledFile* fileOf(const LineRow& row, Reader& reader) const;

  /// The chain has no frames if this unit does not cover `address`.
  Chain at(uint64_t address, Reader& reader) const;
  /// Takes `address` to be in the function whose DIE is at `body`, or in none if that is 0. `entry` is where
  /// that part of the function starts.
  Chain inBody(uint64_t address, uint64_t body, uint64_t entry, Reader& reader) const;

  /// Returns the row at `address` from the sequence that describes `function`, which starts at `entry`.
  std::optional<LineIndex::Match> rowAt(uint64_t address, const CompiledFunction* function, uint64_t entry,
                                        Reader& reader) const;

  struct Copies {
    /// Null if there is no such function.
    const InlineTree* tree = nullptr;
    /// By scope: its function and, but for the first, the place of its call.
    std::vector<CompiledFrame> calls;
  };
  Copies copiesIn(uint64_t body, Reader& reader) const;

  struct Extent {
    /// The DIE offsets of all functions that at() can find.
    std::set<uint64_t> bodies;
    /// From one of these addresses to the next, at() gives the same.
    std::vector<uint64_t> bounds;
  };
  Extent extent(Reader& reader) const;

private:
  struct Lines {
    std::optional<LineIndex> index;
    std::string damage;
  };
  struct Functions {
    RangeIndex<uint64_t> index;
    /// Why the index is empty, and which file is missing.
    std::optional<Reason> fault;
    std::string missingFile;
  };
  struct Function {
    const CompiledFunction* source;
    InlineTree tree;
  };
  /// All threads share these, so that they need not each open the unit in their own libdw handle.
  struct Caches {
    Lazy<Lines> lines;
    Lazy<Functions> functions;
    Lazy<RangeIndex<uint64_t>> nestedFunctions;
    std::mutex mutex, filesMutex;
    std::unordered_map<uint64_t, Function> bodies;
    /// The callee and call site of each inlined call that was looked up, keyed by DIE offset.
    tsl::robin_map<uint64_t, CompiledFrame, WordHash> calls;
    tsl::robin_map<uint64_t, const CompiledFile*, WordHash> files;
  };

  Caches& caches() const {
    return *caches_.get([] { return std::make_unique<Caches>(); });
  }
  const Lines& linesOrDamage(Reader& reader) const;
  const Functions& functions(Reader& reader) const;
  const RangeIndex<uint64_t>& nestedFunctions(Reader& reader) const;
  const RangeIndex<uint64_t>::Entry* bodyAt(uint64_t address, Reader& reader) const;
  /// The caller of these two functions must hold Caches::mutex.
  const Function* functionOf(uint64_t body, Reader& reader) const;
  const CompiledFrame& callOf(uint64_t offset, Reader& reader) const;

  const ElfImage& image_;
  uint64_t offset_;
  /// Most units of a library are never asked.
  Lazy<std::unique_ptr<Caches>> caches_;
};

}  // namespace heatline::dwarf
