#pragma once

#include <functional>
#include <vector>

#include "resolver/dwarf/reader.h"

/// Indexes of a unit's functions and their inlined calls. DIEs are identified by offset, so that the indexes
/// are valid with every thread's libdw handle.
namespace heatline::dwarf {

/// How far a search for function bodies goes. Each step finds rarer ones, and costs several times more.
enum class SearchDepth {
  Namespaces,
  /// Also searches inside functions (for lambdas, local classes and nested procedures) and Rust's types.
  Functions,
  Everything,
};

/// The live ranges of `die`: those that start in code. A linker points discarded ones at 0, 1 or -1.
std::vector<AddressRange> liveRangesOf(Dwarf_Die& die, const ElfImage& image);

/// Is called for each function with live code and each call inlined into one. `body` is the function's DIE
/// offset, and `parent` is what the visitor returned for the enclosing inlined call, or 0.
using CopyVisitor = std::function<uint32_t(Dwarf_Die&, uint64_t body, uint32_t parent)>;

/// Maps addresses to the DIE offsets of live functions. `visit` needs SearchDepth::Functions or deeper.
RangeIndex<uint64_t> indexFunctions(Dwarf_Die root, SearchDepth searchDepth, const ElfImage& image,
                                    const CopyVisitor& visit = {});

/// Visits one function and what is inside it, as indexFunctions would.
void visitCopiesIn(Dwarf_Die function, const ElfImage& image, const CopyVisitor& visit);

/// One function's inlined calls. Scope 0 is the function itself.
class InlineTree {
public:
  struct Scope {
    uint64_t offset;
    uint32_t parent;
  };

  /// Calls must be added in the order of their DIEs.
  class Builder {
  public:
    explicit Builder(uint64_t function) : scopes_{{function, 0}} {}
    uint32_t add(Dwarf_Die& call, uint32_t parent);

  private:
    friend InlineTree;
    std::vector<Scope> scopes_;
    std::vector<RangeIndex<uint32_t>::Entry> ranges_;
  };

  explicit InlineTree(Builder built);
  explicit InlineTree(Dwarf_Die function);

  const std::vector<Scope>& scopes() const { return scopes_; }
  uint32_t innermostAt(uint64_t address) const;
  const RangeIndex<uint32_t>& ranges() const { return ranges_; }

private:
  std::vector<Scope> scopes_;
  RangeIndex<uint32_t> ranges_;
};

}  // namespace heatline::dwarf
