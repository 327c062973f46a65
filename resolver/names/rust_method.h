#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heatline {

/// The parts of a demangled Rust name with an impl in it: "<Type as Trait>::name", "<Type>::name",
/// "module::<impl Trait for Type>::name" or "module::<impl Type>::name".
struct RustMethod {
  /// `trait` may be empty. `rest` starts with "::".
  std::string_view type, trait, rest;

  static std::optional<RustMethod> parse(std::string_view name);

  /// Returns "<Type as Trait>::name" without paths or, if that is longer than `width`, "Type::name".
  std::string shortName(size_t width) const;
};

}  // namespace heatline
