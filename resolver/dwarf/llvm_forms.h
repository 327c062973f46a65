#pragma once

#include <optional>
#include <string>
#include <string_view>

/// With -minimize-addr-in-v5=Form, clang writes an address as an index and an addend. libdw does not know
/// that form, and so cannot read past a DIE that has it.
namespace heatline::dwarf {

/// The made-up attribute that holds the addend of the attribute `name`.
constexpr unsigned addendAttribute(unsigned name) { return 0x3f00 + name; }

struct StandardSections {
  std::string info, abbreviations;
};

bool hasLlvmForms(std::string_view abbreviations);

/// Describes each such value as two attributes of standard forms, which changes no offset of a DIE. Throws
/// Error if a section is damaged.
StandardSections withStandardForms(std::string_view info, std::string_view abbreviations, bool isBigEndian);

}  // namespace heatline::dwarf
