#include "server/sources/landmarks.h"

#include <algorithm>
#include <cctype>

#include "resolver/core/words.h"

namespace heatline {
namespace {

bool isNameLetter(char letter) { return std::isalnum(static_cast<uint8_t>(letter)) != 0 || letter == '_'; }

/// Whether `line` looks like the head of that function's definition, and not like a call or a declaration.
bool startsDefinition(std::string_view line, std::string_view name) {
  const size_t at = line.find(name);
  if (at == line.npos || (at > 0 && isNameLetter(line[at - 1])) ||
      !text::trim(line.substr(at + name.size())).starts_with('('))
    return false;
  const std::string_view before = text::trim(line.substr(0, at)), after = text::trimEnd(line.substr(at));
  const bool followsType = !before.empty() && isNameLetter(before.front()) &&
                           before.find_first_of("(=.\"") == before.npos && !before.starts_with("return") &&
                           !before.ends_with("->");
  return (at == 0 || followsType) && !after.ends_with(';');
}

/// A function that a macro writes or renames starts on a line without its name.
bool mayUseMacro(std::string_view line) {
  if (text::trim(line).starts_with("//") || text::trim(line).starts_with("/*")) return false;
  const auto isCapital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const bool hasCapitals = !std::ranges::search_n(line, 3, true, {}, isCapital).empty();
  const bool isOutermost = !line.empty() && isNameLetter(line.front());
  return hasCapitals || (isOutermost && text::contains(line, "(")) || text::contains(line, "!(") ||
         text::contains(line, "#[");
}

/// A lambda is called `operator()`, and other operators are not always spelled as the compiler does.
bool isOperator(std::string_view name) {
  return text::dropPrefix(name, "operator") && (name.empty() || !isNameLetter(name.front()));
}

bool hasMoved(const SourceText& text, uint32_t line, std::string_view name) {
  constexpr uint32_t farthest = 300;
  if (line == 0 || name.empty() || isOperator(name) || text::contains(text.line(line), name) ||
      mayUseMacro(text.line(line)))
    return false;
  for (uint32_t other = line - std::min(line - 1, farthest); other <= line + farthest; ++other)
    if (startsDefinition(text.line(other), name)) return true;
  return false;
}

}  // namespace

std::string_view movedLandmark(const Build& build, const SourceText& text) {
  for (const auto& [line, name] : build.landmarks)
    if (hasMoved(text, line, name)) return name;
  return {};
}

}  // namespace heatline
