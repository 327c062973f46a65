#include "resolver/core/variable.h"

#include <fmt/core.h>

namespace heatline {

std::string Fetch::expression() const {
  if (kind == Kind::String) return fmt::format("{}={}:ustring", argument, place);
  return fmt::format("{}={}:{}{}", argument, place,
                     kind == Kind::Pointer ? 'x'
                     : isSigned            ? 's'
                                           : 'u',
                     8 * size);
}

std::string expressionsOf(const Variable& variable) {
  std::string expressions;
  for (const Fetch& fetch : variable.fetches)
    expressions += (expressions.empty() ? "" : " ") + fetch.expression();
  return expressions;
}

std::string argumentsOf(const std::vector<Variable>& variables) {
  std::string arguments;
  for (const Variable& variable : variables)
    for (const Fetch& fetch : variable.fetches) {
      arguments += " " + fetch.expression();
      if (fetch.kind != Fetch::Kind::String && !fetch.place.starts_with('%') &&
          !fetch.place.starts_with('\\'))
        arguments += fmt::format(" {}{}={}:ustring", fetch.argument, guardEnding, fetch.place);
    }
  return arguments;
}

}  // namespace heatline
