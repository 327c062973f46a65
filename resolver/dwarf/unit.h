#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "resolver/core/problem.h"
#include "resolver/dwarf/line_index.h"
#include "resolver/dwarf/scopes.h"
#include "resolver/support/lazy.h"

namespace heatline::dwarf {

/// What DWARF says of one address.
struct Chain {
  /// Innermost first.
  std::vector<CompiledFrame> frames;
  /// Why the answer is not whole, if the fault lies with the files: BadBinary, DwoMissing or DwpUnsupported.
  std::optional<Reason> fault;
  /// The missing file, or what is damaged. It lives as long as the binary.
  std::string_view detail;
  BodyId body;
};

/// One compilation unit. Its line index, its function index and each function's inline tree are made when
/// first needed. Any thread may call it, with its own reader.
class Unit {
public:
  Unit(const ElfImage& image, uint64_t offset) : image_(image), offset_(offset) {}

  /// Its root in the main file, which is a skeleton under split DWARF.
  std::optional<Dwarf_Die> root(Reader& reader) const;
  /// The root of its functions' entries. Nothing when a .dwo file is missing.
  std::optional<Dwarf_Die> fullRoot(Reader& reader) const;
  /// The entry at `offset` under that root.
  std::optional<Dwarf_Die> entry(uint64_t offset, Reader& reader) const;
  /// Null when it has none, or a damaged one.
  const LineIndex* lines(Reader& reader) const;

  const CompiledFile* fileOf(const LineRow& row, Reader& reader) const;

  /// No frames if nothing of this unit is there.
  Chain at(uint64_t address, Reader& reader) const;

  /// Of the sequences that cover `address`, the one that describes `function`, which starts at `entry`.
  std::optional<LineIndex::Match> rowAt(uint64_t address, const CompiledFunction* function, uint64_t entry,
                                        Reader& reader) const;

private:
  struct Lines {
    std::optional<LineIndex> index;
    std::string damage;
  };
  struct Functions {
    RangeIndex<uint64_t> index;
    /// Why there are none, and the file that is missing.
    std::optional<Reason> fault;
    std::string missingFile;
  };
  struct Function {
    const CompiledFunction* source;
    InlineTree tree;
  };

  const Lines& linesOrDamage(Reader& reader) const;
  const Functions& functions(Reader& reader) const;
  const RangeIndex<uint64_t>::Entry* bodyAt(uint64_t address, Reader& reader) const;
  /// These two are called under the lock.
  const Function* functionOf(uint64_t body, Reader& reader) const;
  const CompiledFrame& callOf(uint64_t offset, Reader& reader) const;

  const ElfImage& image_;
  uint64_t offset_;
  Lazy<Lines> lines_;
  Lazy<Functions> functions_;
  Lazy<RangeIndex<uint64_t>> nestedFunctions_;
  // What one thread has learnt from libdw spares the others from opening the unit in their own handles.
  mutable std::mutex mutex_, filesMutex_;
  mutable std::unordered_map<uint64_t, Function> bodies_;
  /// By their offsets: the callee of each inlined call that was asked for, and the place of the call.
  mutable tsl::robin_map<uint64_t, CompiledFrame, WordHash> calls_;
  mutable tsl::robin_map<uint64_t, const CompiledFile*, WordHash> files_;
};

}  // namespace heatline::dwarf
