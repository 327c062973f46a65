#pragma once

#include <string>
#include <string_view>

namespace heatline {

bool isMangled(std::string_view symbol);

/// Demangles a C++, Rust or Fortran symbol, without parameters, ABI tags or modules. Other symbols lose only
/// their ABI tags.
std::string readableName(std::string_view symbol);

/// Like readableName(), but includes the parameters and qualifiers that the symbol encodes.
std::string readableSignature(std::string_view symbol);

/// `name` with each outermost list of template arguments replaced by `replacement`.
std::string replaceTemplateArguments(std::string_view name, std::string_view replacement);

}  // namespace heatline
