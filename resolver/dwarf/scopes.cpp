#include "resolver/dwarf/scopes.h"

namespace heatline::dwarf {
namespace {

struct FunctionSearch {
  const ElfImage& image;
  Reach reach;
  const CopyVisitor& visit;
  std::vector<RangeIndex<uint64_t>::Entry> found;

  /// Its offset, or 0 if it has no live code.
  uint64_t add(Dwarf_Die& function) {
    // Asking the abbreviation is much cheaper than reading the attributes.
    if (dwarf_hasattr(&function, DW_AT_low_pc) == 0 && dwarf_hasattr(&function, DW_AT_ranges) == 0) return 0;
    uint64_t offset = 0;
    for (const AddressRange& range : liveRangesOf(function, image))
      found.push_back({range, offset = dwarf_dieoffset(&function)});
    return offset;
  }

  void enter(Dwarf_Die scope, bool enterClasses, uint64_t body, int depth) {
    if (depth == nestingLimit) return;
    forEachChild(scope, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_subprogram) {
        const uint64_t offset = add(child);
        if (visit && offset != 0) visit(child, offset);
        if (reach != Reach::Namespaces) enter(child, true, offset, depth + 1);
      } else if (tag == DW_TAG_inlined_subroutine) {
        if (visit && body != 0) visit(child, body);
        if (visit || reach == Reach::Everything) enter(child, enterClasses, body, depth + 1);
      } else if (tag == DW_TAG_namespace || tag == DW_TAG_module || isBlockTag(tag) ||
                 (isClassTag(tag) && enterClasses)) {
        enter(child, enterClasses, body, depth + 1);
      }
    });
  }
};

/// Calls `visit(die, parent)` with each inlined call in `scope`, outer ones first. It returns the number
/// that the calls inside that one get as `parent`.
template <class Visit>
void forEachInlinedCall(Dwarf_Die scope, uint32_t parent, Visit& visit, int depth = 0) {
  if (depth == nestingLimit) return;
  forEachChild(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine)
      forEachInlinedCall(child, visit(child, parent), visit, depth + 1);
    else if (isBlockTag(tag))
      forEachInlinedCall(child, parent, visit, depth + 1);
  });
}

}  // namespace

std::vector<AddressRange> liveRangesOf(Dwarf_Die& die, const ElfImage& image) {
  std::vector<AddressRange> ranges;
  forEachRange(die, [&](const AddressRange& range) {
    if (range.low < range.high && image.codeSectionAt(range.low) != nullptr) ranges.push_back(range);
  });
  return ranges;
}

RangeIndex<uint64_t> indexFunctions(Dwarf_Die root, Reach reach, const ElfImage& image,
                                    const CopyVisitor& visit) {
  FunctionSearch search{image, reach, visit};
  const bool hasMethodsInTypes = reach == Reach::Functions && dwarf_srclang(&root) == DW_LANG_Rust;
  search.enter(root, reach == Reach::Everything || hasMethodsInTypes, 0, 0);
  return RangeIndex<uint64_t>(std::move(search.found));
}

InlineTree::InlineTree(Dwarf_Die function) : scopes_{{dwarf_dieoffset(&function), 0}} {
  std::vector<RangeIndex<uint32_t>::Entry> ranges;
  auto add = [&](Dwarf_Die& call, uint32_t parent) {
    const auto scope = static_cast<uint32_t>(scopes_.size());
    scopes_.push_back({dwarf_dieoffset(&call), parent});
    forEachRange(call, [&](const AddressRange& range) {
      if (range.low < range.high) ranges.push_back({range, scope});
    });
    return scope;
  };
  forEachInlinedCall(function, 0, add);
  scopes_.shrink_to_fit();
  ranges.shrink_to_fit();
  ranges_ = RangeIndex<uint32_t>(std::move(ranges));
}

uint32_t InlineTree::innermostAt(uint64_t address) const {
  // A call is numbered after the calls around it.
  const uint32_t* innermost = ranges_.firstAt(address, std::greater());
  return innermost != nullptr ? *innermost : 0;
}

}  // namespace heatline::dwarf
