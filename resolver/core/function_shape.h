#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace heatline {

/// A place in a function's text that the debug information points at.
struct SourceMark {
  uint32_t line = 0;
  /// The 1-based byte column, or 0 if the compiler gives none.
  uint32_t column = 0;
  /// The parameter, variable or label declared here. Empty if the mark comes from an instruction or an
  /// inlined call, in which case it points at the start of some token.
  std::string_view name;
  /// The function that is inlined here, named like FunctionShape::name.
  std::string_view callee;

  auto operator<=>(const SourceMark&) const = default;
};

/// The layout of one function's source according to the debug information. Source with a different layout is
/// not what was compiled. The string views live as long as their binary or profile.
struct FunctionShape {
  /// The name without scopes and template arguments. Empty for an unnamed function, such as a lambda.
  std::string_view name;
  /// The mangled or qualified name.
  std::string_view symbol;
  /// The position of the name. Line 0 is for code that belongs to no known function of this file.
  uint32_t line = 0, column = 0;
  /// Sorted and free of duplicates.
  std::vector<SourceMark> marks;
};

}  // namespace heatline
