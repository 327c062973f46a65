#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace heatline {

/// A place in a function's text that the debug information points at.
struct SourceMark {
  uint32_t line = 0;
  /// In bytes, from 1; 0 where the compiler gives none.
  uint32_t column = 0;
  /// The parameter, variable or label that is declared here. It is empty where an instruction or an inlined
  /// call points, which is at the start of some token.
  std::string_view name;

  auto operator<=>(const SourceMark&) const = default;
};

/// What the debug information shows of the text of one function. A text that is laid out otherwise is not the
/// one that was compiled. The names live as long as their binary or profile.
struct FunctionShape {
  /// Without scopes and template arguments. Empty for a function whose text has no name, such as a lambda.
  std::string_view name;
  /// Mangled or qualified.
  std::string_view symbol;
  /// Where its name stands. Line 0 is for code that belongs to no known function of this file.
  uint32_t line = 0, column = 0;
  /// Sorted, each once.
  std::vector<SourceMark> marks;
};

}  // namespace heatline
