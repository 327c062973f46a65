#pragma once

#include <string>
#include <string_view>

namespace heatline {

bool isMangled(std::string_view symbol);

/// The qualified name of a C++, Rust or Fortran symbol, without parameters. Any other comes back as it is.
std::string readableName(std::string_view symbol);

/// The same with parameters and qualifiers, where the symbol holds them.
std::string readableSignature(std::string_view symbol);

/// `name` with each outermost list of template arguments replaced by `replacement`.
std::string replaceTemplateArguments(std::string_view name, std::string_view replacement);

}  // namespace heatline
