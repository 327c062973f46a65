#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "resolver/core/problem.h"
#include "resolver/dwarf/line_index.h"
#include "resolver/dwarf/scopes.h"

namespace heatline::dwarf {

/// What DWARF says of one address.
struct Chain {
  /// Innermost first.
  std::vector<SourceFrame> frames;
  /// Why the answer is not whole, if the fault lies with the files: BadBinary, DwoMissing or DwpUnsupported.
  std::optional<Reason> fault;
  /// The missing file, or what is damaged. It lives as long as the binary.
  std::string_view detail;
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
  /// Null when it has none, or a damaged one.
  const LineIndex* lines(Reader& reader) const;

  /// No frames if nothing of this unit is there.
  Chain at(uint64_t address, Reader& reader) const;

  /// Of the sequences that cover `address`, the one that describes `function`, which starts at `entry`.
  std::optional<LineIndex::Match> rowAt(uint64_t address, const SourceFunction* function, uint64_t entry,
                                        Reader& reader) const;

private:
  struct Lines {
    std::optional<LineIndex> index;
    std::string damage;
  };
  struct MissingSplit {
    Reason reason;
    std::string file;
  };

  const Lines& linesOrDamage(Reader& reader) const;
  MissingSplit missingSplit(Dwarf_Die skeleton) const;
  const RangeIndex<uint64_t>::Entry* functionAt(uint64_t address, Dwarf_Die root) const;

  const ElfImage& image_;
  uint64_t offset_;
  Lazy<Lines> lines_;
  Lazy<MissingSplit> missingSplit_;
  Lazy<RangeIndex<uint64_t>> functions_, nestedFunctions_;
  mutable std::mutex treesMutex_;
  mutable std::unordered_map<uint64_t, InlineTree> trees_;
  /// By their offsets: the callee of each inlined call that was asked for, and the place of the call.
  mutable tsl::robin_map<uint64_t, SourceFrame, WordHash> calls_;
};

}  // namespace heatline::dwarf
