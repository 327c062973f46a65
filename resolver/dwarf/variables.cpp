#include "resolver/dwarf/variables.h"

#include <fmt/format.h>

namespace heatline::dwarf {
namespace {

bool isArtificial(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  return inherited(die, DW_AT_artificial, attribute) != nullptr;
}

/// Spells types as C and C++ do.
class TypeSpeller {
public:
  explicit TypeSpeller(Reader& reader) : reader_(reader) {}

  /// `declarator` is what the types around this one have added, such as "*" or "(*)[4]".
  std::string spell(std::optional<Dwarf_Die> type, const std::string& declarator = "") {
    if (!type) return "void" + declarator;
    if (--steps_ < 0) return "...";
    const int tag = dwarf_tag(&*type);
    const std::string_view name = textOf(*type, DW_AT_name);
    if (!name.empty()) return named(*type, name) + declarator;
    const auto bracketed = [&] {
      return declarator.starts_with('*') || declarator.starts_with('&') ? " (" + declarator + ")"
                                                                        : declarator;
    };
    switch (tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type: return spell(typeOf(*type), "*" + declarator);
    case DW_TAG_reference_type: return spell(typeOf(*type), "&" + declarator);
    case DW_TAG_rvalue_reference_type: return spell(typeOf(*type), "&&" + declarator);
    case DW_TAG_const_type: return qualified("const", typeOf(*type), declarator);
    case DW_TAG_volatile_type: return qualified("volatile", typeOf(*type), declarator);
    case DW_TAG_array_type: return spell(typeOf(*type), bracketed() + boundsOf(*type));
    case DW_TAG_subroutine_type: return spell(typeOf(*type), bracketed() + parameters(*type));
    default: return isClassTag(tag) ? "{unnamed}" + declarator : spell(typeOf(*type), declarator);
    }
  }

  std::string parameters(Dwarf_Die function) {
    std::vector<std::string> types;
    forEachChild(function, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_unspecified_parameters) types.emplace_back("...");
      if (dwarf_tag(&child) == DW_TAG_formal_parameter && !isArtificial(child))
        types.push_back(spell(typeOf(child)));
    });
    return fmt::format("({})", fmt::join(types, ", "));
  }

private:
  std::string named(Dwarf_Die& type, std::string_view name) {
    const int tag = dwarf_tag(&type);
    Dwarf_Die root = rootOf(type.cu);
    const int language = dwarf_srclang(&root);
    if (language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
        language != DW_LANG_C11)
      return (tag == DW_TAG_base_type ? "" : reader_.scopesAround(type).prefix).append(name);
    const char* keyword = tag == DW_TAG_structure_type     ? "struct "
                          : tag == DW_TAG_union_type       ? "union "
                          : tag == DW_TAG_enumeration_type ? "enum "
                                                           : "";
    return std::string(keyword).append(name);
  }

  std::string qualified(const std::string& word, std::optional<Dwarf_Die> type,
                        const std::string& declarator) {
    if (type && dwarf_tag(&*type) == DW_TAG_pointer_type) return spell(type, " " + word + declarator);
    return word + " " + spell(type, declarator);
  }

  static std::string boundsOf(Dwarf_Die array) {
    std::string bounds;
    forEachChild(array, [&](Dwarf_Die& dimension) {
      const auto count = numberOf(dimension, DW_AT_count), last = numberOf(dimension, DW_AT_upper_bound);
      bounds += count || last ? fmt::format("[{}]", count ? *count : *last + 1) : "[]";
    });
    return bounds;
  }

  Reader& reader_;
  /// Limits the recursion, in case a type contains itself.
  int steps_ = 200;
};

bool hasLocationAt(Dwarf_Die& variable, uint64_t address) {
  if (dwarf_hasattr(&variable, DW_AT_const_value) != 0) return true;
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  return dwarf_attr(&variable, DW_AT_location, &attribute) != nullptr &&
         dwarf_getlocation_addr(&attribute, address, &operations, &count, 1) > 0 && count > 0;
}

void addVariables(Dwarf_Die scope, const Site& site, const FetchContext& context, Reader& reader,
                  std::vector<Variable>& found, int depth) {
  forEachChild(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    const bool isPack = tag == DW_TAG_GNU_formal_parameter_pack;
    if (depth < nestingLimit && (isPack || (isBlockTag(tag) && covers(child, site.address))))
      addVariables(child, site, context, reader, found, depth + 1);
    const std::string_view name =
        tag == DW_TAG_formal_parameter || tag == DW_TAG_variable ? textOf(child, DW_AT_name) : "";
    if (name.empty()) return;
    Dwarf_Attribute attribute;
    Dwarf_Word declared = 0;
    dwarf_formudata(inherited(child, DW_AT_decl_line, attribute), &declared);
    const bool isSet = tag == DW_TAG_formal_parameter || declared < site.line,
               hasLocation = hasLocationAt(child, site.address);
    if (!isSet && !hasLocation) return;
    Variable& variable = found.emplace_back(
        Variable{.name = std::string(name),
                 .type = TypeSpeller(reader).spell(typeOf(child)),
                 .isParameter = tag == DW_TAG_formal_parameter,
                 .hasLocation = hasLocation,
                 .declaredLine = tag == DW_TAG_variable ? static_cast<uint32_t>(declared) : 0});
    if (isSet)
      addFetches(child, context, variable);
    else
      variable.whyNot = notYetSet;
  });
}

std::optional<Dwarf_Die> scopeOf(const Site& site, const DebugInfo& info, unsigned thread) {
  return site.scope != 0 ? info.units()[site.body.unit].entry(site.scope, info.reader(thread)) : std::nullopt;
}

}  // namespace

std::vector<Variable> variablesAt(const Site& site, FetchContext context, const DebugInfo& info,
                                  unsigned thread) {
  std::vector<Variable> found;
  const auto scope = scopeOf(site, info, thread);
  if (!scope) return found;
  context.function =
      info.units()[site.body.unit].entry(site.body.offset, info.reader(thread)).value_or(*scope);
  addVariables(*scope, site, context, info.reader(thread), found, 0);
  nameArguments(found);
  return found;
}

std::string parameterListOf(const Site& site, const DebugInfo& info, unsigned thread) {
  const auto scope = scopeOf(site, info, thread);
  if (!scope) return "";
  Dwarf_Die function = *scope;
  // Use the abstract origin, because a compiler's clone may drop or reorder parameters.
  function = referenceIn(function, DW_AT_abstract_origin).value_or(function);
  std::string list = TypeSpeller(info.reader(thread)).parameters(function);
  // Respell gcc's names of integer types the way demanglers and programmers write them.
  for (const auto& [asGcc, usual] :
       {std::pair<std::string_view, std::string_view>{"long long unsigned int", "unsigned long long"},
        {"long unsigned int", "unsigned long"},
        {"short unsigned int", "unsigned short"},
        {"long int", "long"},
        {"short int", "short"}})
    for (size_t at = 0; (at = list.find(asGcc, at)) != list.npos;) list.replace(at, asGcc.size(), usual);
  return list;
}

}  // namespace heatline::dwarf
