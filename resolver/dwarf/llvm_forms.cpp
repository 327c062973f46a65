#include "resolver/dwarf/llvm_forms.h"

#include <dwarf.h>

#include <map>

#include "resolver/dwarf/cursor.h"

namespace heatline::dwarf {
namespace {

constexpr uint64_t addrxOffsetForm = 0x2001;

/// Appends the table of abbreviations at the start of `table`, with the form replaced.
void appendTable(std::string_view table, std::string& out) {
  Cursor cursor(table, false);
  std::string_view copiedUpTo = table;
  const auto copyUpTo = [&](std::string_view rest) {
    out.append(copiedUpTo.substr(0, copiedUpTo.size() - rest.size()));
    copiedUpTo = cursor.rest();
  };
  while (cursor.unsignedLeb() != 0) {
    cursor.unsignedLeb();  // the tag
    cursor.byte();         // whether it has children
    for (uint64_t name = 1, form = 1; name != 0 || form != 0;) {
      name = cursor.unsignedLeb();
      const std::string_view atForm = cursor.rest();
      form = cursor.unsignedLeb();
      if (form == DW_FORM_implicit_const) cursor.signedLeb();
      if (form != addrxOffsetForm) continue;
      copyUpTo(atForm);
      const unsigned addend = addendAttribute(name & 0xff);
      out += {DW_FORM_addrx, static_cast<char>(addend | 0x80), static_cast<char>(addend >> 7), DW_FORM_data4};
    }
  }
  copyUpTo(cursor.rest());
}

}  // namespace

bool hasLlvmForms(std::string_view abbreviations) {
  // These are DW_AT_low_pc and DW_AT_call_return_pc with that form.
  return abbreviations.find("\x11\x81\x40") != std::string_view::npos ||
         abbreviations.find("\x7d\x81\x40") != std::string_view::npos;
}

StandardSections withStandardForms(std::string_view info, std::string_view abbreviations, bool isBigEndian) {
  // The old tables stay in front, for the units of other versions of DWARF.
  StandardSections result{std::string(info), std::string(abbreviations)};
  std::map<uint64_t, uint64_t> movedTables;
  for (Cursor units(info, isBigEndian); !units.atEnd();) {
    auto [unit, offsetSize] = units.contribution();
    if (unit.fixed(2) != 5) continue;
    unit.bytes(2);  // the unit's type and address size
    const size_t place = unit.rest().data() - info.data();
    const uint64_t table = unit.fixed(offsetSize);
    const auto [moved, isNew] = movedTables.try_emplace(table, result.abbreviations.size());
    if (isNew)
      appendTable(abbreviations.substr(std::min<uint64_t>(table, abbreviations.size())),
                  result.abbreviations);
    for (size_t byte = 0; byte < offsetSize; ++byte)
      result.info[place + (isBigEndian ? offsetSize - 1 - byte : byte)] =
          static_cast<char>(moved->second >> 8 * byte);
  }
  return result;
}

}  // namespace heatline::dwarf
