#include "resolver/names/name_pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

#include "resolver/names/demangle.h"
#include "resolver/names/rust_method.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

/// Rewrites "const char*" as "char const*", which is how a demangler spells it.
void putConstAfterTypes(std::string& name) {
  constexpr std::string_view word = "const ";
  for (size_t at = 0; (at = name.find(word, at + 1)) != name.npos;) {
    const size_t before = name.find_last_not_of(' ', at - 1);
    if (before == name.npos || !text::contains("(,<", name.substr(before, 1))) continue;
    size_t end = at;
    for (int depth = 0; end < name.size() && (depth > 0 || !text::contains("*&,)>", name.substr(end, 1)));
         ++end)
      depth += name[end] == '<' ? 1 : name[end] == '>' ? -1 : 0;
    name.insert(end, "const").erase(at, word.size());
  }
}

/// Rewrites Go's main.(*T).name as main.T.name.
void dropPointerReceiver(std::string& name) {
  const size_t open = name.starts_with("(*") ? 0 : name.find(".(*") + 1, close = name.find(").", open);
  if (close != name.npos && name.compare(open, 2, "(*") == 0) name.erase(close, 1).erase(open, 2);
}

/// Normalizes a name so that typed and demangled spellings compare equal.
std::string compacted(std::string name) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"(anonymousnamespace)::", ""},
      {"[abi:cxx11]", ""},
      {"std::__cxx11::", "std::"},
      {"basic_string<char,std::char_traits<char>,std::allocator<char>>", "string"},
      {"basic_string_view<char,std::char_traits<char>>", "string_view"},
      {"unsignedint", "unsigned"},
      {"(void)", "()"}};
  putConstAfterTypes(name);
  dropPointerReceiver(name);
  std::erase(name, ' ');
  for (const auto& [other, usual] : spellings)
    for (size_t at = 0; (at = name.find(other, at)) != name.npos;) name.replace(at, other.size(), usual);
  return name;
}

/// Rewrites Go's main.Map[int] as main.Map.
std::string withoutTypeArguments(std::string name) {
  const size_t open = name.find('['), close = name.rfind(']');
  if (open != name.npos && close != name.npos && close > open + 1) name.erase(open, close + 1 - open);
  return name;
}

/// Returns Type::name and Trait::name for a method of Rust, and nothing for any other name.
std::vector<std::string> namesOfMethod(const std::string& name) {
  const std::optional<RustMethod> method = RustMethod::parse(name);
  if (!method) return {};
  std::string_view type = method->type;
  if (!text::dropPrefix(type, "&mut ")) text::dropPrefix(type, "&");
  std::vector<std::string> names{std::string(type).append(method->rest)};
  if (!method->trait.empty()) names.push_back(std::string(method->trait).append(method->rest));
  return names;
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
  hasParameters_ = parameters != name.npos && parameters > 0;
  if (hasParameters_) name.resize(parameters);
  // The * in operator* is not a wildcard.
  isGlob_ = name.substr(0, keyword).find_first_of("*?") != name.npos;

  const size_t scope = name.substr(0, keyword).find_last_of(":.");
  lastPart_ = name.substr(scope + 1);
  hint_ = keyword != name.npos ? "operator" : longestIdentifierIn(lastPart_);
  if (hint_.empty()) hint_ = longestIdentifierIn(name);

  // Mangling abbreviates these words, so they cannot serve as a hint for mangled symbols.
  for (const std::string_view word : {"operator", "lambda", "closure", "std", "allocator", "basic_string",
                                      "basic_istream", "basic_ostream", "basic_iostream"})
    if (isGlob_ ? text::contains(word, hint_) : word == hint_) return;
  // Mangling prefixes a name with its length. Rust adds a separator if the name starts with a non-letter.
  const bool isWholeName = !isGlob_ && hint_ == lastPart_ && !isMangled(text_);
  mangledHint_ = isWholeName && std::isalpha(static_cast<uint8_t>(hint_[0])) != 0
                     ? std::to_string(hint_.size()) + hint_
                     : hint_;
}

bool NamePattern::mayMatch(std::string_view symbol) const {
  return text::contains(symbol, isMangled(symbol) ? mangledHint_ : hint_);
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
  if (!mayMatch(symbol)) return false;
  const std::string readable = hasParameters_ ? readableSignature(symbol) : readableName(symbol);
  const auto fits = [&](const std::string& spelled) {
    std::string name = compacted(spelled);
    if (hasParameters_ && compact_.ends_with(')')) name.resize(name.rfind(')') + 1);  // const may be left out
    return matchesEndOf(name) || matchesEndOf(withoutLastTemplateArguments(name)) ||
           matchesEndOf(withoutTypeArguments(replaceTemplateArguments(name, "")));
  };
  return fits(readable) || std::ranges::any_of(namesOfMethod(readable), fits);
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

void NearestNames::offer(std::string_view symbol, std::string_view plainName) {
  constexpr size_t limit = 5;
  const size_t distance = pattern_.distanceTo(plainName);
  if (distance > (nearest_.size() < limit ? farthest_ : nearest_.rbegin()->first)) return;
  // If the name matches exactly, the parameters must be wrong, so suggest the full signature.
  nearest_.emplace(distance, distance == 0 && hasParameters_
                                 ? readableSignature(symbol)
                                 : replaceTemplateArguments(readableName(symbol), ""));
  if (nearest_.size() > limit) nearest_.erase(std::prev(nearest_.end()));
}

std::string NearestNames::suggestion() const {
  std::string text;
  for (const auto& [distance, name] : nearest_) text += (text.empty() ? "; the nearest: " : ", ") + name;
  return text;
}

}  // namespace heatline
