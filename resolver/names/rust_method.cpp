#include "resolver/names/rust_method.h"

#include <cctype>

#include "resolver/names/demangle.h"

namespace heatline {
namespace {

/// Finds `wanted` outside any brackets that open in `text`.
size_t findOutsideBrackets(std::string_view text, std::string_view wanted) {
  for (size_t at = 0, depth = 0; at < text.size(); ++at) {
    const bool isArrow = text[at] == '>' && at > 0 && text[at - 1] == '-';
    if (depth == 0 && !isArrow && text.substr(at).starts_with(wanted)) return at;
    if (text[at] == '<') ++depth;
    if (text[at] == '>' && !isArrow && depth > 0) --depth;
  }
  return text.npos;
}

/// Keeps the last name of each path, and marks where generic arguments were.
std::string withoutPaths(std::string_view type) {
  std::string plain = replaceTemplateArguments(type, "<…>");
  for (size_t end = 0; (end = plain.find("::")) != plain.npos;) {
    size_t start = end;
    while (start > 0 &&
           (std::isalnum(static_cast<uint8_t>(plain[start - 1])) != 0 || plain[start - 1] == '_'))
      --start;
    plain.erase(start, end + 2 - start);
  }
  return plain;
}

}  // namespace

std::optional<RustMethod> RustMethod::parse(std::string_view name) {
  constexpr std::string_view keyword = "::<impl ";
  const size_t impl = name.starts_with('<') ? name.npos : findOutsideBrackets(name, keyword);
  if (impl == name.npos && !name.starts_with('<')) return std::nullopt;
  name.remove_prefix(impl != name.npos ? impl + keyword.size() : 1);
  const size_t close = findOutsideBrackets(name, ">");
  if (close == name.npos || !name.substr(close).starts_with(">::")) return std::nullopt;

  const std::string_view inside = name.substr(0, close), rest = name.substr(close + 1);
  const std::string_view separator = impl != name.npos ? " for " : " as ";
  const size_t middle = findOutsideBrackets(inside, separator);
  if (middle == name.npos) return RustMethod{inside, {}, rest};
  const std::string_view first = inside.substr(0, middle), second = inside.substr(middle + separator.size());
  return impl != name.npos ? RustMethod{second, first, rest} : RustMethod{first, second, rest};
}

std::string RustMethod::shortName(size_t width) const {
  const std::string method = replaceTemplateArguments(rest, "<…>");
  const std::string whole = "<" + withoutPaths(type) + " as " + withoutPaths(trait) + ">" + method;
  return !trait.empty() && whole.size() <= width ? whole : withoutPaths(type) + method;
}

}  // namespace heatline
