#include "resolver/dwarf/scopes.h"

#include "resolver/elf/elf_symbols.h"

namespace heatline::dwarf {
namespace {

struct FunctionSearch {
  const ElfImage& image;
  SearchDepth searchDepth;
  const CopyVisitor& visit;
  /// gold gives a discarded function its offset in its section as its address. This is where those offsets
  /// end.
  uint64_t discardedEnd = 0;
  std::optional<SymbolTable> symbols;
  std::vector<RangeIndex<uint64_t>::Entry> found;

  bool isDiscarded(const AddressRange& range) {
    if (range.low >= discardedEnd || !image.hasSymbolTable()) return false;
    if (!symbols) symbols.emplace(readElfSymbols(image.shared_from_this(), image.shared_from_this()));
    return std::ranges::none_of(symbols->startingAt(range.low), [&](const Symbol& symbol) {
      return symbol.hasSize && symbol.end == range.high;
    });
  }

  /// Indexes the function's ranges. Returns its DIE offset, or 0 if it has no live code.
  uint64_t add(Dwarf_Die& function) {
    // dwarf_hasattr reads only the abbreviation, which is much cheaper than reading the attributes.
    if (dwarf_hasattr(&function, DW_AT_low_pc) == 0 && dwarf_hasattr(&function, DW_AT_ranges) == 0) return 0;
    uint64_t offset = 0;
    for (const AddressRange& range : liveRangesOf(function, image))
      if (!isDiscarded(range)) found.push_back({range, offset = dwarf_dieoffset(&function)});
    return offset;
  }

  ChildrenEnd enter(Dwarf_Die scope, bool enterClasses, uint64_t body, uint32_t call, int depth) {
    if (depth == nestingLimit) return nullptr;
    return walkChildren(scope, [&](Dwarf_Die& child) -> ChildrenEnd {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_subprogram) {
        const uint64_t offset = add(child);
        if (visit && offset != 0) visit(child, offset, 0);
        if (searchDepth != SearchDepth::Namespaces) return enter(child, true, offset, 0, depth + 1);
      } else if (tag == DW_TAG_inlined_subroutine) {
        const uint32_t inner = visit && body != 0 ? visit(child, body, call) : 0;
        if (visit || searchDepth == SearchDepth::Everything)
          return enter(child, enterClasses, body, inner, depth + 1);
      } else if (tag == DW_TAG_namespace || tag == DW_TAG_module || isBlockTag(tag) ||
                 (isClassTag(tag) && enterClasses)) {
        return enter(child, enterClasses, body, call, depth + 1);
      }
      return nullptr;
    });
  }
};

ChildrenEnd addInlinedCalls(Dwarf_Die scope, uint32_t parent, InlineTree::Builder& tree, int depth) {
  if (depth == nestingLimit) return nullptr;
  return walkChildren(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine)
      return addInlinedCalls(child, tree.add(child, parent), tree, depth + 1);
    return isBlockTag(tag) ? addInlinedCalls(child, parent, tree, depth + 1) : nullptr;
  });
}

InlineTree::Builder inlinedCallsOf(Dwarf_Die function) {
  InlineTree::Builder tree(dwarf_dieoffset(&function));
  addInlinedCalls(function, 0, tree, 0);
  return tree;
}

}  // namespace

std::vector<AddressRange> liveRangesOf(Dwarf_Die& die, const ElfImage& image) {
  std::vector<AddressRange> ranges;
  forEachRange(die, [&](const AddressRange& range) {
    if (range.low < range.high && image.codeSectionAt(range.low) != nullptr) ranges.push_back(range);
  });
  return ranges;
}

RangeIndex<uint64_t> indexFunctions(Dwarf_Die root, SearchDepth searchDepth, const ElfImage& image,
                                    const CopyVisitor& visit) {
  FunctionSearch search{image, searchDepth, visit};
  if (image.section(".note.gnu.gold-version") != nullptr)
    forEachRange(root, [&](const AddressRange& range) {
      if (range.low == 0) search.discardedEnd = std::max(search.discardedEnd, range.high);
    });
  const bool hasMethodsInTypes =
      searchDepth == SearchDepth::Functions && dwarf_srclang(&root) == DW_LANG_Rust;
  search.enter(root, searchDepth == SearchDepth::Everything || hasMethodsInTypes, 0, 0, 0);
  return RangeIndex<uint64_t>(std::move(search.found));
}

void visitCopiesIn(Dwarf_Die function, const ElfImage& image, const CopyVisitor& visit) {
  const uint64_t offset = dwarf_dieoffset(&function);
  visit(function, offset, 0);
  FunctionSearch{image, SearchDepth::Functions, visit}.enter(function, true, offset, 0, 0);
}

uint32_t InlineTree::Builder::add(Dwarf_Die& call, uint32_t parent) {
  const auto scope = static_cast<uint32_t>(scopes_.size());
  scopes_.push_back({dwarf_dieoffset(&call), parent});
  forEachRange(call, [&](const AddressRange& range) {
    if (range.low < range.high) ranges_.push_back({range, scope});
  });
  return scope;
}

InlineTree::InlineTree(Builder built) : scopes_(std::move(built.scopes_)) {
  scopes_.shrink_to_fit();
  built.ranges_.shrink_to_fit();
  ranges_ = RangeIndex<uint32_t>(std::move(built.ranges_));
}

InlineTree::InlineTree(Dwarf_Die function) : InlineTree(inlinedCallsOf(function)) {}

uint32_t InlineTree::innermostAt(uint64_t address) const {
  // An inlined call has a higher number than the calls that enclose it.
  const uint32_t* innermost = ranges_.firstAt(address, std::greater());
  return innermost != nullptr ? *innermost : 0;
}

}  // namespace heatline::dwarf
