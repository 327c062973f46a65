#include "server/sources/outline.h"

#include <algorithm>
#include <numeric>

#include "resolver/support/words.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

std::ptrdiff_t balanceOf(std::string_view code, char opening, char closing) {
  return std::ranges::count(code, opening) - std::ranges::count(code, closing);
}

/// Returns the line without a trailing comment.
std::string_view withoutComment(std::string_view code) {
  code = text::trimEnd(code.substr(0, std::min(code.find("//"), code.find(" # "))));
  while (code.ends_with("*/") && text::contains(code, "/*"))
    code = text::trimEnd(code.substr(0, code.rfind("/*")));
  return code;
}

/// The names on a line such as `struct Box : Shape {`; empty unless it opens a class or a namespace.
std::string_view scopeOpenedBy(std::string_view code) {
  if (code.ends_with(';') || code.ends_with('}') || code.ends_with(',')) return {};
  if (code.starts_with("template")) code = text::trim(code.substr(code.find('>') + 1));
  while (text::isOneOf(leadingWord(code), {"pub", "public", "export", "typedef", "inline", "unsafe"}))
    code = text::trim(code.substr(leadingWord(code).size()));
  const std::string_view keyword = leadingWord(code);
  const bool isScope = text::isOneOf(keyword, {"class", "namespace", "impl", "trait", "mod", "interface"}) ||
                       (text::isOneOf(keyword, {"struct", "union"}) && !text::contains(code, "("));
  return isScope ? text::trim(code.substr(0, code.find('{'))) : "";
}

/// "Box" for `struct Box final : Shape` and for Python's `class Box(Shape):`.
std::string_view withoutBases(std::string_view names) {
  if (!text::isOneOf(leadingWord(names), {"class", "struct"})) return names;
  size_t end = names.ends_with(':') ? names.find_first_of("(:") : names.find(':');
  while (end != names.npos && names.substr(end).starts_with("::")) end = names.find(':', end + 2);
  names = text::trimEnd(names.substr(0, end));
  if (names.ends_with(" final")) names = names.substr(0, names.rfind(' '));
  return text::trim(names.substr(leadingWord(names).size()));
}

bool mayBeHead(std::string_view code) {
  const size_t parenthesis = code.find('(');
  if (parenthesis == code.npos || (!isIdentifierLetter(code[0]) && code[0] != '~' && !code.starts_with("[[")))
    return false;
  const std::string_view before = code.substr(0, parenthesis);
  return (!text::contains(before, "=") || text::contains(before, "operator")) &&
         !text::isOneOf(leadingWord(code), {"if", "else", "elif", "for", "while", "do", "switch", "case",
                                            "match", "return", "catch", "except", "with"});
}

/// The word before the parameters. Attributes and macros may come first, with parentheses of their own.
std::string_view nameIn(std::string_view head) {
  if (const size_t keyword = head.find("operator");
      keyword < head.find('(') && containsWord(head, "operator"))
    return head.substr(keyword, 8);
  std::string_view firstName;
  int depth = 0;
  for (size_t at = 0; at < head.size() && head[at] != '{'; ++at) {
    if (head[at] == ')') --depth;
    if (head[at] != '(' || depth++ > 0) continue;
    std::string_view before = text::trimEnd(head.substr(0, at));
    if (before.ends_with('>')) before = before.substr(0, before.rfind('<'));
    std::string_view name = trailingWord(before);
    if (before.substr(0, before.size() - name.size()).ends_with('~'))
      name = before.substr(before.size() - name.size() - 1);
    if (name.empty() || text::isOneOf(name, {"func", "pub", "decltype", "alignas", "__attribute__"}))
      continue;
    if (std::ranges::any_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; })) return name;
    if (firstName.empty()) firstName = name;
  }
  return firstName.empty() ? head.substr(0, 0) : firstName;
}

}  // namespace

bool startsLoop(std::string_view line) {
  return text::isOneOf(leadingWord(text::trim(line)), {"for", "while", "do", "loop"});
}

Outline::Outline(std::span<const std::string_view> lines) : lines_(lines), isDisabled_(lines.size()) {
  struct Scope {
    size_t indentation;
    std::string_view names;
  };
  std::vector<Scope> scopes;
  for (uint32_t line = 1; line <= lines.size(); ++line) {
    if (const uint32_t end = endOfDisabledText(line); end > line) {
      std::fill(isDisabled_.begin() + line, isDisabled_.begin() + end, true);
      line = end;
      continue;
    }
    const std::string_view code = withoutComment(codeOf(line));
    if (code.empty() || code[0] == '#') continue;

    // A namespace's content is often not indented, and a Python class ends without a brace.
    const auto endsHere = [&](const Scope& scope) {
      return indentationOf(line) < scope.indentation + (scope.names.ends_with(':') ? 1 : 0);
    };
    while (!scopes.empty() && endsHere(scopes.back())) scopes.pop_back();
    if (code[0] == '}' && !scopes.empty() && indentationOf(line) == scopes.back().indentation)
      scopes.pop_back();

    if (const std::string_view names = scopeOpenedBy(code); !names.empty()) {
      scopes.push_back({indentationOf(line), names});
    } else if (const uint32_t opening = mayBeHead(code) ? openingOf(line) : 0) {
      Function& function = functions_.emplace_back(functionAt(line, opening));
      function.isMember =
          !function.scope.empty() ||
          (!scopes.empty() && !text::isOneOf(leadingWord(scopes.back().names), {"namespace", "mod"}));
      for (const Scope& scope : scopes) function.scope.append(" ").append(withoutBases(scope.names));
      line = function.last;
    }
  }
  byName_.resize(functions_.size());
  std::iota(byName_.begin(), byName_.end(), 0);
  std::ranges::stable_sort(byName_, {}, [&](uint32_t index) { return functions_[index].name; });
}

std::vector<const Outline::Function*> Outline::functionsNamed(std::string_view name) const {
  std::vector<const Function*> named;
  if (name.empty()) return named;
  for (const uint32_t index :
       std::ranges::equal_range(byName_, name, {}, [&](uint32_t other) { return functions_[other].name; }))
    named.push_back(&functions_[index]);
  return named;
}

std::string_view Outline::codeOf(uint32_t line) const {
  return line >= 1 && line <= lines_.size() ? text::trim(lines_[line - 1]) : "";
}

size_t Outline::indentationOf(uint32_t line) const {
  // Where tabs and blanks are mixed, as in GNU's style, a tab is eight columns.
  size_t width = 0;
  for (const char letter : lines_[line - 1]) {
    if (!text::isBlank(letter)) break;
    width += letter == '\t' ? 8 - width % 8 : 1;
  }
  return width;
}

/// `start` itself unless a block comment or an `#if 0` starts on it and ends further down.
uint32_t Outline::endOfDisabledText(uint32_t start) const {
  const bool isComment = codeOf(start).starts_with("/*");
  if (!isComment && codeOf(start) != "#if 0") return start;
  int depth = 0;
  for (uint32_t line = start; line <= lines_.size(); ++line) {
    const std::string_view code = codeOf(line);
    if (code.starts_with("#if")) ++depth;
    if (code.starts_with("#endif")) --depth;
    if (isComment ? text::contains(code, "*/") : depth == 0 || (depth == 1 && code.starts_with("#el")))
      return line;
  }
  return start;
}

/// The line that opens the body, or 0 if `head` turns out to be a declaration or a call.
uint32_t Outline::openingOf(uint32_t head) const {
  constexpr uint32_t longestHead = 24;
  const bool isPython = text::isOneOf(leadingWord(codeOf(head)), {"def", "async"});
  std::ptrdiff_t depth = 0;
  for (uint32_t line = head; line < head + longestHead && !codeOf(line).empty(); ++line) {
    const std::string_view code = withoutComment(codeOf(line));
    const bool startsAnother = line > head && depth == 0 && indentationOf(line) <= indentationOf(head) &&
                               (code.starts_with('}') || mayBeHead(code) || !scopeOpenedBy(code).empty());
    if (startsAnother) return 0;
    depth += balanceOf(code, '(', ')');
    if (depth > 0) continue;
    // Old C declares its parameters between the head and the body.
    if (code.ends_with(';') && !code.ends_with("};") && text::contains(code, ")") &&
        balanceOf(code, '{', '}') <= 0)
      return 0;
    if (balanceOf(code, '{', '}') > 0 || code.ends_with('}') || code.ends_with("};") ||
        (isPython && code.ends_with(':')))
      return line;
  }
  return 0;
}

Outline::Function Outline::functionAt(uint32_t head, uint32_t opening) const {
  const std::string_view code = codeOf(head), name = nameIn(code), opener = withoutComment(codeOf(opening));
  Function function{head, opening, opening, true, name};
  if (const std::string_view before = code.substr(0, name.data() - code.data()); before.ends_with("::"))
    function.scope = before.substr(before.find_last_of(" *&", before.find('<')) + 1);
  if (balanceOf(opener, '{', '}') <= 0 && !opener.ends_with(':')) return function;

  function.last = std::max(opening, endOfBlock(head));
  uint32_t next = function.last + 1;
  while (next <= lines_.size() && codeOf(next).empty()) ++next;
  function.isClosed = function.last > opening && codeOf(function.last).starts_with('}') &&
                      indentationOf(function.last) <= indentationOf(head) &&
                      (next > lines_.size() || indentationOf(next) <= indentationOf(head));
  return function;
}

uint32_t Outline::endOfBlock(uint32_t start) const {
  if (start < 1 || start > lines_.size()) return start;
  const size_t outer = indentationOf(start);
  uint32_t last = start;
  for (uint32_t line = start + 1; line <= lines_.size(); ++line) {
    const std::string_view code = codeOf(line);
    if (code.empty()) continue;
    if (indentationOf(line) <= outer) {
      if (code[0] == '}') return line;
      // Comments and directives can have any indentation, so they do not end a block.
      if (text::contains("#/*", code.substr(0, 1))) continue;
      const std::string_view afterWord = code.substr(leadingWord(code).size());
      const bool isLabel = afterWord.starts_with(':') && !afterWord.starts_with("::");
      if (code[0] != '{' && code[0] != ')' && !isLabel && !code.starts_with("case ")) return last;
    }
    last = line;
  }
  return last;
}

bool Outline::opensBlock(uint32_t line) const {
  return !codeOf(line).empty() && !codeOf(line + 1).empty() &&
         (indentationOf(line + 1) > indentationOf(line) || codeOf(line + 1).starts_with('{'));
}

}  // namespace heatline
