#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

#include "resolver/dwarf/llvm_forms.h"
#include "resolver/support/range_index.h"

/// Wrappers that return the results of libdw's calls on a DIE (debugging information entry) as values.
namespace heatline::dwarf {

/// No compiler nests DIEs this deep. The limit keeps a damaged file from overflowing the stack.
constexpr int nestingLimit = 1'000;

template <class Visit>
void forEachChild(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
    visit(child);
}

/// The null entry after a DIE's last child. It is nullptr where that is not known.
using ChildrenEnd = char*;

inline bool isNullEntry(Dwarf_CU* unit, char* address) {
  Dwarf_Die inUnit;
  return dwarf_die_addr_die(dwarf_cu_getdwarf(unit), address, &inUnit) != nullptr && inUnit.cu == unit &&
         *address == 0;
}

/// Like forEachChild, for a walk through many levels. `visit` returns the end of the child's own children if
/// it walked them, and nullptr otherwise. libdw would read them again for each level above, unless there is a
/// DW_AT_sibling: clang writes none, and gcc none for a last child.
template <class Visit>
ChildrenEnd walkChildren(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child, next;
  if (dwarf_child(&parent, &child) != 0) return nullptr;
  for (;; child = next)
    if (char* const end = visit(child)) {
      next = {.addr = end + 1, .cu = child.cu};
      if (dwarf_tag(&next) == DW_TAG_invalid) return isNullEntry(child.cu, end + 1) ? end + 1 : nullptr;
    } else if (const int status = dwarf_siblingof(&child, &next); status != 0) {
      return status > 0 ? static_cast<char*>(next.addr) : nullptr;
    }
}

inline std::optional<uint64_t> numberOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) != 0) return std::nullopt;
  return value;
}

/// What must be added to the address in the attribute `name`. See withStandardForms.
inline uint64_t addendOf(Dwarf_Die& die, unsigned name) {
  return dwarf_hasattr(&die, addendAttribute(name)) != 0 ? numberOf(die, addendAttribute(name)).value_or(0)
                                                         : 0;
}

/// Visits the DIE's address ranges in file order, including empty ones.
template <class Visit>
void forEachRange(Dwarf_Die& die, Visit visit) {
  const uint64_t addend = addendOf(die, DW_AT_low_pc);
  Dwarf_Addr base = 0, low = 0, high = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &low, &high)) > 0;)
    if (low <= high) visit(AddressRange{low + addend, high + addend});
}

inline bool covers(Dwarf_Die& die, uint64_t address) {
  bool isCovered = false;
  forEachRange(die, [&](const AddressRange& range) { isCovered = isCovered || range.contains(address); });
  return isCovered;
}

/// Returns the DIE that an attribute, which may be null, refers to.
inline std::optional<Dwarf_Die> referencedBy(const Dwarf_Attribute* attribute) {
  if (attribute == nullptr) return std::nullopt;
  Dwarf_Attribute reference = *attribute;
  // libdw looks for the target of DWARF 5's form in the wrong file, but knows the GNU form that came before
  // it.
  if (reference.form == DW_FORM_ref_sup4 || reference.form == DW_FORM_ref_sup8)
    reference.form = DW_FORM_GNU_ref_alt;
  Dwarf_Die die;
  return dwarf_formref_die(&reference, &die) != nullptr ? std::optional(die) : std::nullopt;
}

inline std::optional<Dwarf_Die> referenceIn(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return referencedBy(dwarf_attr(&die, name, &attribute));
}

/// Works like dwarf_attr_integrate, which cannot follow references into a supplementary file.
inline Dwarf_Attribute* inherited(Dwarf_Die die, unsigned name, Dwarf_Attribute& attribute) {
  constexpr int linkLimit = 16;  // guards against reference cycles
  for (int links = 0; links < linkLimit; ++links) {
    if (dwarf_attr(&die, name, &attribute) != nullptr) return &attribute;
    std::optional<Dwarf_Die> next = referenceIn(die, DW_AT_abstract_origin);
    if (!next) next = referenceIn(die, DW_AT_specification);
    if (!next) break;
    die = *next;
  }
  return nullptr;
}

inline std::optional<uint64_t> addressIn(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Addr address = 0;
  if (dwarf_formaddr(dwarf_attr(&die, name, &attribute), &address) != 0) return std::nullopt;
  return address + addendOf(die, name);
}

inline std::string_view textOf(Dwarf_Attribute* attribute) {
  const char* const text = dwarf_formstring(attribute);
  return text != nullptr ? text : "";
}

/// This function and typeOf also look in the DIE's abstract origin and declaration.
inline std::string_view textOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return textOf(inherited(die, name, attribute));
}

inline std::optional<Dwarf_Die> typeOf(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  return referencedBy(inherited(die, DW_AT_type, attribute));
}

/// The entry at `offset` in the file that `sibling` is in.
inline std::optional<Dwarf_Die> dieAt(const Dwarf_Die& sibling, uint64_t offset) {
  Dwarf_Die die;
  if (dwarf_offdie(dwarf_cu_getdwarf(sibling.cu), offset, &die) == nullptr) return std::nullopt;
  return die;
}

inline Dwarf_Die rootOf(Dwarf_CU* unit) {
  Dwarf_Die root{};
  dwarf_cu_die(unit, &root, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return root;
}

inline std::string_view dwoNameOf(Dwarf_Die& skeleton) {
  const std::string_view name = textOf(skeleton, DW_AT_dwo_name);
  return name.empty() ? textOf(skeleton, DW_AT_GNU_dwo_name) : name;
}

inline bool isClassTag(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

inline bool isBlockTag(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

}  // namespace heatline::dwarf
