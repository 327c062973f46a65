#pragma once

#include <atomic>
#include <set>

#include "resolver/code/exits.h"
#include "resolver/core/unwind_rule.h"
#include "resolver/dwarf/shapes.h"
#include "resolver/index/index_place.h"
#include "resolver/support/address_buckets.h"

namespace heatline {

/// Gives from a file in the cache the answers that a binary's DWARF gave. The class is thread-safe.
///
/// Where the file turns out to be damaged, a method returns nothing and the caller asks the DWARF. The file
/// is then removed, so that it is written again.
class BinaryIndex {
public:
  /// Returns null if there is no usable index. Files and functions are interned in `pool`.
  static std::unique_ptr<BinaryIndex> open(const IndexPlace& place, CompiledFramePool& pool);

  std::optional<dwarf::Chain> at(uint64_t address) const;
  void prefetchChain(uint64_t address) const;
  /// Also returns nothing for a routine that is not a symbol's.
  std::optional<code::Exits> exitsOf(const AddressRange& routine) const;
  /// What the unwind table says. It also returns nothing where that has no rule, and outside all symbols.
  /// With a rule, it sets `rowEnd` to where that ends.
  std::optional<UnwindRule> ruleAt(uint64_t address, uint64_t* rowEnd = nullptr) const;
  std::optional<std::vector<std::string>> someSources() const;
  /// See dwarf::addShapes. No two files may share a list. Returns false, and adds nothing, if it cannot.
  bool addShapes(std::span<const uint64_t> bodies, const dwarf::ShapeLists& lists) const;

  /// The functions with code whose symbols `isWanted` accepts.
  std::optional<std::vector<const CompiledFunction*>> functionsWhere(
      const std::function<bool(std::string_view)>& isWanted) const;
  /// The bodies that have a copy of one of the functions, inlined or not.
  std::optional<std::set<BodyId>> holdersOf(const std::set<const CompiledFunction*>& functions) const;

  DebugSections::Copies copiesOfSections(bool isAlt) const;
  void releasePages() const { file_->releasePages(); }

private:
  BinaryIndex(IndexPlace place, std::unique_ptr<IndexFile> file, CompiledFramePool& pool);

  struct FunctionRecord;
  template <class Read>
  auto orNothing(Read read) const -> std::optional<decltype(read())>;
  template <class Visit>
  void forEachFunctionIn(const IndexBlock& block, Visit visit) const;
  const IndexBlock& blockOf(IndexBlock::Kind kind, uint64_t key) const;
  const CompiledFile* file(uint64_t number) const;
  const CompiledFunction* function(uint64_t number) const;

  IndexPlace place_;
  std::unique_ptr<IndexFile> file_;
  CompiledFramePool& pool_;
  AddressBuckets<IndexBlock, &IndexBlock::key> chains_{file_->blocksOf(IndexBlock::Kind::Chains)},
      rules_{file_->blocksOf(IndexBlock::Kind::Rules)};
  /// By number, once they have been read.
  mutable std::vector<std::atomic<const CompiledFile*>> files_;
  mutable std::vector<std::atomic<const CompiledFunction*>> functions_;
};

}  // namespace heatline
