#include "resolver/core/name_pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

#include "resolver/core/demangle.h"

namespace heatline {
namespace {

/// Without what people leave out or spell in several ways.
std::string compacted(std::string name) {
  for (const std::string_view noise : {"(anonymous namespace)::", "[abi:cxx11]"})
    for (size_t at = 0; (at = name.find(noise, at)) != name.npos;) name.erase(at, noise.size());
  std::erase(name, ' ');
  return name;
}

std::string withoutLastTemplateArguments(const std::string& name) {
  size_t depth = 0;
  for (size_t at = name.ends_with('>') ? name.size() : 0; at-- > 0;) {
    if (name[at] == '>') ++depth;
    if (name[at] == '<') --depth;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string longestIdentifierIn(std::string_view text) {
  std::string_view longest;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start;
         end < text.size() && (std::isalnum(static_cast<uint8_t>(text[end])) != 0 || text[end] == '_');)
      ++end;
    if (end - start > longest.size()) longest = text.substr(start, end - start);
  }
  return std::string(longest);
}

}  // namespace

NamePattern::NamePattern(std::string_view text) : text_(text), compact_(compacted(text_)) {
  isWhole_ = compact_.starts_with("::");
  if (isWhole_) compact_.erase(0, 2);
  std::string name = replaceTemplateArguments(compact_, "");
  const size_t keyword = name.rfind("operator");
  const size_t call = name.rfind("operator()");
  const size_t parameters = name.find('(', call != name.npos ? call + 10 : 0);
  // Go writes a method as main.(*T).name.
  hasParameters_ = parameters != name.npos && parameters > 0 && name[parameters - 1] != '.';
  if (hasParameters_) name.resize(parameters);
  // The sign of operator* is no wildcard.
  isGlob_ = name.substr(0, keyword).find_first_of("*?") != name.npos && name.find("(*") == name.npos;

  const size_t scope = name.substr(0, keyword).find_last_of(":.");
  lastPart_ = name.substr(scope + 1);
  hint_ = keyword != name.npos ? "operator" : longestIdentifierIn(lastPart_);
  if (hint_.empty()) hint_ = longestIdentifierIn(name);
  if (hint_ == "std") hint_.clear();  // which is mangled as St
}

bool NamePattern::mayMatch(std::string_view symbol, std::string_view plainName) const {
  return plainName.find(hint_) != plainName.npos || symbol.find(hint_) != symbol.npos;
}

bool NamePattern::matchesEndOf(const std::string& name) const {
  for (size_t start = 0, depth = 0; start < name.size(); ++start) {
    const bool startsPart =
        start == 0 || (depth == 0 && !isWhole_ && std::string_view(":./").find(name[start - 1]) != name.npos);
    if (startsPart && (isGlob_ ? fnmatch(compact_.c_str(), &name[start], FNM_NOESCAPE) == 0
                               : name.compare(start, name.npos, compact_) == 0))
      return true;
    if (name[start] == '<' || name[start] == '(') ++depth;
    if ((name[start] == '>' || name[start] == ')') && depth > 0) --depth;
  }
  return false;
}

bool NamePattern::matches(std::string_view symbol) const {
  if (symbol == text_) return true;
  std::string name = compacted(hasParameters_ ? readableSignature(symbol) : readableName(symbol));
  if (hasParameters_ && compact_.ends_with(')')) name.resize(name.rfind(')') + 1);  // const may be left out
  return matchesEndOf(name) || matchesEndOf(withoutLastTemplateArguments(name)) ||
         matchesEndOf(replaceTemplateArguments(name, ""));
}

size_t NamePattern::distanceTo(std::string_view plainName) const {
  if (!plainName.starts_with("operator")) plainName = plainName.substr(0, plainName.find('<'));
  std::vector<size_t> row(plainName.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const uint8_t letter : lastPart_) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<uint8_t>(plainName[at - 1]));
      diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace heatline
