#include "resolver/dwarf/fetches.h"

#include <elf.h>
#include <fmt/core.h>

#include <cctype>
#include <set>
#include <span>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::dwarf {
namespace {

using Operations = std::span<const Dwarf_Op>;

/// Where a value is: `base` plus `offset`, or in the memory at that address.
struct ValuePlace {
  std::string base;
  int64_t offset = 0;
  bool isInMemory = false;

  std::string text() const {
    if (!isInMemory) return base;
    return base == "@" ? fmt::format("@+{}", offset) : fmt::format("{:+}({})", offset, base);
  }
  /// The memory that this pointer points to.
  ValuePlace target() const { return {text(), isInMemory ? 0 : offset, true}; }
};

std::string registerName(uint64_t number, uint16_t machine) {
  constexpr std::array x86{"ax", "dx", "cx", "bx", "si", "di", "bp", "sp"};
  if (machine == EM_X86_64 && number < 16)
    return number < x86.size() ? fmt::format("%{}", x86[number]) : fmt::format("%r{}", number);
  if (machine == EM_AARCH64 && number < 32) return number == 31 ? "%sp" : fmt::format("%x{}", number);
  if (machine != EM_X86_64 && machine != EM_AARCH64)
    throw Error("values are fetched on x86-64 and AArch64 only");
  throw Error("it is in a vector register");
}

Operations operationsAt(Dwarf_Attribute* attribute, uint64_t address) {
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (attribute == nullptr || dwarf_getlocation_addr(attribute, address, &operations, &count, 1) <= 0 ||
      count == 0)
    throw Error("it is optimised out here");
  return {operations, count};
}

ValuePlace placeOfOperations(Operations operations, const FetchContext& context);

/// The address that DW_OP_fbreg counts from.
ValuePlace frameBaseOf(const FetchContext& context) {
  Dwarf_Die function = context.function;
  Dwarf_Attribute attribute;
  const Operations base = operationsAt(dwarf_attr(&function, DW_AT_frame_base, &attribute), context.address);
  if (base.front().atom != DW_OP_call_frame_cfa && base.front().atom != DW_OP_fbreg)
    return placeOfOperations(base, context);
  if (!context.cfa || context.cfa->load || context.cfa->scale != 0)
    throw Error("its frame cannot be found here");
  return {registerName(context.cfa->base, context.machine), context.cfa->offset};
}

ValuePlace placeOfOperations(Operations operations, const FetchContext& context) {
  const bool isValue = operations.size() == 2 && operations.back().atom == DW_OP_stack_value;
  const auto has = [&](uint8_t atom) { return std::ranges::count(operations, atom, &Dwarf_Op::atom) > 0; };
  if (has(DW_OP_piece) || has(DW_OP_bit_piece)) throw Error("it is in several pieces");
  if (has(DW_OP_entry_value) || has(DW_OP_GNU_entry_value)) throw Error("only its caller still has it");
  const Dwarf_Op& first = operations.front();
  const auto number = static_cast<int64_t>(first.number);
  if (operations.size() == 1 || isValue) {
    if (first.atom >= DW_OP_reg0 && first.atom <= DW_OP_reg31)
      return {registerName(first.atom - DW_OP_reg0, context.machine)};
    if (first.atom == DW_OP_regx) return {registerName(first.number, context.machine)};
    if (first.atom >= DW_OP_breg0 && first.atom <= DW_OP_breg31)
      return {registerName(first.atom - DW_OP_breg0, context.machine), number, !isValue};
    if (first.atom == DW_OP_fbreg) {
      const ValuePlace base = frameBaseOf(context);
      return {base.base, static_cast<int64_t>(first.number + base.offset), !isValue};
    }
    if (first.atom == DW_OP_addr && !isValue)
      return {"@", static_cast<int64_t>(first.number - context.address + context.fileOffset), true};
    if (first.atom >= DW_OP_lit0 && first.atom <= DW_OP_lit31 && isValue)
      return {fmt::format("\\{}", first.atom - DW_OP_lit0)};
    if (first.atom >= DW_OP_const1u && first.atom <= DW_OP_consts && isValue)
      return {fmt::format("\\{}", number)};
  }
  throw Error("the compiler only describes how to compute it");
}

/// Statements without instructions share an address. gcc gives a variable that they change an empty range
/// there.
bool changesAt(Dwarf_Attribute& attribute, uint64_t address, Operations current) {
  const auto isSame = [](const Dwarf_Op& one, const Dwarf_Op& other) {
    return one.atom == other.atom && one.number == other.number;
  };
  Dwarf_Addr base = 0, low = 0, high = 0;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  for (ptrdiff_t next = 0;
       (next = dwarf_getlocations(&attribute, next, &base, &low, &high, &operations, &count)) > 0;)
    if (low == address && high == address &&
        !std::ranges::equal(Operations(operations, count), current, isSame))
      return true;
  return false;
}

ValuePlace placeOfVariable(Dwarf_Die& variable, const FetchContext& context) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&variable, DW_AT_const_value, &attribute) != nullptr) {
    // Compilers write a negative constant in the signed form.
    Dwarf_Word constant = 0;
    if (dwarf_formudata(&attribute, &constant) != 0) throw Error("it is a constant");
    return {fmt::format("\\{}", static_cast<int64_t>(constant))};
  }
  const Operations operations =
      operationsAt(dwarf_attr(&variable, DW_AT_location, &attribute), context.address);
  if (changesAt(attribute, context.address, operations))
    throw Error("another statement changes it at the same address");
  const ValuePlace place = placeOfOperations(operations, context);
  if (context.isEntry && place.isInMemory && place.base != "@")
    throw Error("it is not stored yet at the function's entry");
  return place;
}

std::optional<Dwarf_Die> bareTypeOf(Dwarf_Die die) {
  std::optional<Dwarf_Die> type = typeOf(die);
  return type && dwarf_peel_type(&*type, &*type) == 0 ? type : std::nullopt;
}

bool isPointerTag(int tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

/// Returns the fetch of a number, a pointer or a C string, and nothing for any other type.
std::optional<Fetch> scalarFetch(std::string name, Dwarf_Die type, const ValuePlace& place) {
  const int tag = dwarf_tag(&type);
  std::optional<Dwarf_Die> inner = bareTypeOf(type);
  const bool isOfCharacters = inner && textOf(*inner, DW_AT_name) == "char",
             isConstant = place.base.starts_with('\\');
  if (Dwarf_Word length = 0; tag == DW_TAG_array_type && isOfCharacters && place.isInMemory)
    return Fetch{.name = std::move(name),
                 .place = place.text(),
                 .kind = Fetch::Kind::String,
                 // A structure may end with an array of one, and be allocated longer.
                 .length = dwarf_aggregate_size(&type, &length) == 0 && length > 1 ? length : SIZE_MAX};
  if (tag == DW_TAG_pointer_type && isOfCharacters && !isConstant)
    return Fetch{std::move(name), "", place.target().text(), Fetch::Kind::String};
  if (isPointerTag(tag) && tag != DW_TAG_pointer_type && inner && !isConstant)
    if (auto referred =
            isPointerTag(dwarf_tag(&*inner)) ? std::nullopt : scalarFetch(name, *inner, place.target()))
      return referred;

  const uint64_t size = numberOf(type, DW_AT_byte_size).value_or(8);
  const uint64_t encoding = numberOf(tag == DW_TAG_enumeration_type && inner ? *inner : type, DW_AT_encoding)
                                .value_or(DW_ATE_signed);
  const bool isSigned = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  const bool isInteger = isSigned || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
                         encoding == DW_ATE_UTF || encoding == DW_ATE_boolean;
  if ((!isPointerTag(tag) && tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type) || !isInteger ||
      !std::has_single_bit(size) || size > 8)
    return std::nullopt;
  Fetch fetch{std::move(name),
              "",
              place.text(),
              isPointerTag(tag)            ? Fetch::Kind::Pointer
              : encoding == DW_ATE_boolean ? Fetch::Kind::Boolean
                                           : Fetch::Kind::Number,
              static_cast<uint8_t>(size),
              isSigned && !isPointerTag(tag),
              place.isInMemory ? 0 : place.offset};
  if (tag == DW_TAG_enumeration_type)
    forEachChild(type, [&](Dwarf_Die& enumerator) {
      if (const auto value = numberOf(enumerator, DW_AT_const_value))
        fetch.enumerators.try_emplace(static_cast<int64_t>(*value), textOf(enumerator, DW_AT_name));
    });
  return fetch;
}

void addMemberFetches(const std::string& prefix, Dwarf_Die type, const ValuePlace& start,
                      std::vector<Fetch>& fetches) {
  constexpr size_t mostMembers = 8;
  const int tag = dwarf_tag(&type);
  if (!start.isInMemory || start.base.starts_with('\\') ||
      (tag != DW_TAG_structure_type && tag != DW_TAG_class_type))
    return;
  forEachChild(type, [&](Dwarf_Die& member) {
    const auto offset = numberOf(member, DW_AT_data_member_location);
    const std::string_view name = textOf(member, DW_AT_name);
    if (dwarf_tag(&member) != DW_TAG_member || !offset || name.empty() || name.starts_with("_vptr") ||
        dwarf_hasattr(&member, DW_AT_bit_size) != 0 || fetches.size() > mostMembers)
      return;
    if (const auto memberType = bareTypeOf(member))
      if (auto fetch = scalarFetch(prefix + std::string(name), *memberType,
                                   {start.base, static_cast<int64_t>(start.offset + *offset), true}))
        fetches.push_back(std::move(*fetch));
  });
}

}  // namespace

void addFetches(Dwarf_Die die, const FetchContext& context, Variable& variable) try {
  std::optional<Dwarf_Die> type = bareTypeOf(die);
  if (!type) throw Error("its type is not known");
  if (numberOf(*type, DW_AT_encoding) == DW_ATE_float)
    throw Error("a probe cannot read floating-point numbers");
  const ValuePlace place = placeOfVariable(die, context);
  if (auto fetch = scalarFetch(variable.name, *type, place)) variable.fetches.push_back(std::move(*fetch));
  const int tag = dwarf_tag(&*type);
  if (!isPointerTag(tag))
    addMemberFetches(variable.name + ".", *type, place, variable.fetches);
  else if (const auto target = bareTypeOf(*type))
    addMemberFetches(variable.name + (tag == DW_TAG_pointer_type ? "->" : "."), *target, place.target(),
                     variable.fetches);
  if (variable.fetches.empty())
    throw Error("it is no number, pointer or C string, and has none as a member in memory");
} catch (const Error& error) {
  variable.whyNot = error.cause();
}

void nameArguments(std::vector<Variable>& variables) {
  // The kernel takes names of 32 characters, and definitions of 4 KiB.
  constexpr size_t longestName = 24, mostFetches = 24;
  std::set<std::string> taken;
  const auto name = [&](Fetch& fetch) {
    std::string base = fetch.name.substr(0, longestName);
    std::ranges::replace_if(
        base, [](uint8_t letter) { return letter >= 0x80 || std::isalnum(letter) == 0; }, '_');
    if (base.starts_with("common_") || base.starts_with("__probe") || base.ends_with(guardEnding))
      base = "v" + base + "v";
    // Other tools show what the probe reads, so its name must say how that differs from the variable.
    if (fetch.addend != 0)
      base = fmt::format("{:.12}_{}_{:.7}", base, fetch.addend > 0 ? "minus" : "plus",
                         std::to_string(fetch.addend).substr(fetch.addend > 0 ? 0 : 1));
    fetch.argument = base;
    for (int number = 2; !taken.insert(fetch.argument).second; ++number)
      fetch.argument = fmt::format("{}{}", base, number);
  };
  // Each variable's own value comes before any member.
  for (Variable& variable : variables)
    if (!variable.fetches.empty() && taken.size() < mostFetches) name(variable.fetches.front());
  for (Variable& variable : variables) {
    for (Fetch& fetch : variable.fetches)
      if (fetch.argument.empty() && taken.size() < mostFetches) name(fetch);
    if (std::erase_if(variable.fetches, [](const Fetch& fetch) { return fetch.argument.empty(); }) > 0 &&
        variable.fetches.empty())
      variable.whyNot = fmt::format("a probe fetches at most {} values", mostFetches);
  }
}

}  // namespace heatline::dwarf
