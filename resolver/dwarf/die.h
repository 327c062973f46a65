#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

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

/// Visits the DIE's address ranges in file order, including empty ones.
template <class Visit>
void forEachRange(Dwarf_Die& die, Visit visit) {
  Dwarf_Addr base = 0, low = 0, high = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &low, &high)) > 0;)
    if (low <= high) visit(AddressRange{low, high});
}

inline std::optional<uint64_t> numberOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) != 0) return std::nullopt;
  return value;
}

inline std::optional<uint64_t> addressIn(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Addr address = 0;
  if (dwarf_formaddr(dwarf_attr(&die, name, &attribute), &address) != 0) return std::nullopt;
  return address;
}

inline std::string_view textOf(Dwarf_Attribute* attribute) {
  const char* const text = dwarf_formstring(attribute);
  return text != nullptr ? text : "";
}

/// This function and typeOf also look in the DIE's abstract origin and declaration.
inline std::string_view textOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return textOf(dwarf_attr_integrate(&die, name, &attribute));
}

inline std::optional<Dwarf_Die> typeOf(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr)
    return std::nullopt;
  return type;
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

inline bool isClassTag(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

inline bool isBlockTag(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

}  // namespace heatline::dwarf
