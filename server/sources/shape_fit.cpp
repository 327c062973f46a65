#include "server/sources/shape_fit.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "resolver/names/demangle.h"
#include "resolver/support/words.h"
#include "server/sources/identifiers.h"

namespace heatline {
namespace {

constexpr Fit contradiction{.contradictions = 1}, doubt{.doubts = 1};
/// A mark is worth less the more often it agrees by chance. Most lines of a function start in the same few
/// columns.
constexpr Fit headFits{.support = 8}, nameFits{.support = 6}, innerTokenFits{.support = 3},
    firstTokenFits{.support = 1};
/// The support that a function needs to be told by its shape alone.
constexpr int supportWithoutName = 30;
/// The most lines that a qualified name is taken to have.
constexpr uint32_t longestName = 5;

/// `word` is a part of `line`. All that a macro expands to has the place of its name.
bool mayBeMacro(std::string_view word, std::string_view line) {
  const std::string_view after = text::trim(line.substr(word.data() + word.size() - line.data()));
  if (word.empty() || text::isDigit(word[0]) ||
      text::isOneOf(word, {"if", "for", "while", "switch", "return", "sizeof"}))
    return false;
  return isSpelledLikeMacro(word) || after.starts_with('(') || after.starts_with('!') ||
         text::isOneOf(word, {"bool", "true", "false", "errno", "stdin", "stdout", "stderr"});
}

bool holdsMacro(std::string_view line, size_t end = std::string_view::npos) {
  return std::ranges::any_of(wordsIn(line), [&](std::string_view word) {
    return static_cast<size_t>(word.data() - line.data()) < end && mayBeMacro(word, line);
  });
}

/// Whether preprocessing may move what stands at `column`: a macro, a comment or extra blanks come before it.
bool mayBeMoved(std::string_view line, uint32_t column) {
  const std::string_view before = text::trim(line.substr(0, column));
  return holdsMacro(line, column - 1) || text::contains(before, "  ") || text::contains(before, "\t") ||
         text::contains(before, "/*") || text::contains(before, "*/");
}

/// After such a byte, compilers count columns in different ways.
bool hasNonAsciiBefore(std::string_view line, uint32_t column) {
  return std::ranges::any_of(line.substr(0, column), [](uint8_t byte) { return byte >= 0x80; });
}

/// "Box" for `geo::Box<int>::area`.
std::string innermostScopeOf(const FunctionShape& shape) {
  const std::string name = replaceTemplateArguments(readableName(shape.symbol), "");
  const size_t end = name.rfind("::");
  return end != name.npos ? std::string(trailingWord(std::string_view(name).substr(0, end))) : "";
}

}  // namespace

Fit ShapeFitter::fit(const FunctionShape& shape, int32_t shift) const {
  Fit all = shape.line != 0 ? fitOfHead(shape, shape.line + shift) : Fit();
  for (const SourceMark& mark : shape.marks) all += fitOfMark(mark, mark.line + shift);
  if (all.isExact() && hasExchangedCalls(shape, shift)) all += doubt;
  if (!hasColumns_ || std::ranges::none_of(shape.marks, &SourceMark::column)) all.support = 0;
  return all;
}

Fit ShapeFitter::fit(std::span<const FunctionShape> shapes) const {
  Fit all;
  for (const FunctionShape& shape : shapes) all += fit(shape);
  return all;
}

/// The line from `head` on that holds the function's name, or 0. gcc points at the start of a qualified name,
/// which may go on for a few lines.
uint32_t ShapeFitter::lineOfName(const FunctionShape& shape, uint32_t head) const {
  for (uint32_t number = head; number < head + longestName; ++number) {
    const std::string_view line = text::trim(text_.line(number));
    if (number > head && line.starts_with('#')) continue;
    if (containsWord(line, shape.name)) return number;
    if (shape.column == 0 || text::contains(line, "(") ||
        !(line.ends_with("::") || line.ends_with(',') || line.ends_with('>')))
      break;
  }
  return 0;
}

Fit ShapeFitter::fitOfHead(const FunctionShape& shape, uint32_t number) const {
  if (shape.name.empty()) return {};
  const std::string_view line = text_.line(number);
  const bool hasColumn = hasColumns_ && shape.column != 0 && !hasNonAsciiBefore(line, shape.column);
  if (lineOfName(shape, number) != 0) {
    Fit fit = headFits;
    if (hasColumn) fit += fitOfMark({number, shape.column}, number);
    return fit;
  }

  const std::string_view first = leadingWord(text::trim(line));
  const std::string_view word =
      hasColumn ? leadingWord(line.substr(std::min<size_t>(line.size(), shape.column - 1))) : first;
  const bool isMacroCall = word.data() == first.data() && mayBeMacro(word, line);
  if (hasColumn ? isSpelledLikeMacro(word) : std::ranges::any_of(wordsIn(line), isSpelledLikeMacro))
    return {};
  if (!headsOf(shape).empty()) return contradiction;
  if (!hasColumns_ || isMacroCall || text::contains(line, "#[")) return {};
  return holdsMacro(line) ? doubt : contradiction;
}

Fit ShapeFitter::fitOfMark(const SourceMark& mark, uint32_t number) const {
  if (positions_ == Positions::Loose) return {};
  const std::string_view line = text_.line(number);
  if (positions_ != Positions::TokenStarts) {
    if (text::trim(line).empty() || text::trim(line).starts_with("//")) return contradiction;
    return positions_ == Positions::TokenEdges ? fitOfTokenEdge(mark, line) : Fit();
  }
  const uint32_t firstColumn = text_.tokens().firstColumn(number);
  if (firstColumn == 0) return contradiction;
  if (mark.column == 0 || hasNonAsciiBefore(line, mark.column)) {
    if (mark.name.empty()) return {};
    return containsWord(line, mark.name) ? nameFits : holdsMacro(line) ? Fit() : doubt;
  }

  // clang places a defaulted function's code at the last letter of the keyword.
  if (line.substr(0, mark.column).ends_with("default")) return innerTokenFits;
  if (!text_.tokens().at(number, mark.column)) return mayBeMoved(line, mark.column) ? doubt : contradiction;
  if (mark.name.empty()) return mark.column == firstColumn ? firstTokenFits : innerTokenFits;
  const std::string_view word = leadingWord(line.substr(mark.column - 1));
  if (word == leadingWord(mark.name)) return nameFits;
  return mayBeMacro(word, line) ? Fit() : doubt;
}

/// rustc also points into format strings, and gives the variables that `for` and `?` expand to a place in the
/// text. So a mark counts against a text only in the middle of a word or beside the line's code.
Fit ShapeFitter::fitOfTokenEdge(const SourceMark& mark, std::string_view line) const {
  if (mark.column == 0 || hasNonAsciiBefore(line, mark.column))
    return !mark.name.empty() && containsWord(line, mark.name) ? nameFits : Fit();
  const size_t at = mark.column - 1, first = text::trim(line).data() - line.data();
  if (at < first || at > text::trimEnd(line).size()) return contradiction;
  const auto isLetterAt = [&](size_t index) {
    return index < line.size() && isIdentifierLetter(line[index]);
  };
  if (at == first) return firstTokenFits;
  if (!isLetterAt(at)) return {};
  if (!isLetterAt(at - 1)) return innerTokenFits;
  return isLetterAt(at + 1) && !text::contains(line, "\"") ? contradiction : Fit();
}

/// Whether a line calls another of the function's inlined callees than the one that was inlined there. Two
/// calls that changed places often start in the same column.
bool ShapeFitter::hasExchangedCalls(const FunctionShape& shape, int32_t shift) const {
  std::set<std::string_view> callees;
  std::set<std::pair<uint32_t, std::string_view>> calls;
  for (const SourceMark& mark : shape.marks) {
    if (mark.callee.empty()) continue;
    calls.emplace(mark.line, mark.callee);
    callees.insert(mark.callee);
  }
  // A callee must be both missing from its line and present on another's, since a destructor or a conversion
  // is never named on its line.
  std::set<std::string_view> missed, unexpected;
  for (const auto& [line, callee] : calls) {
    if (containsWord(text_.line(line + shift), callee)) continue;
    for (const std::string_view word : wordsIn(text_.line(line + shift)))
      if (callees.contains(word) && !calls.contains({line, word})) {
        missed.insert(callee);
        unexpected.insert(word);
      }
  }
  return std::ranges::any_of(missed, [&](std::string_view callee) { return unexpected.contains(callee); });
}

std::vector<uint32_t> ShapeFitter::headsOf(const FunctionShape& shape) const {
  const std::vector<const Outline::Function*> named = text_.outline().functionsNamed(shape.name);
  const std::string scope = named.size() > 1 ? innermostScopeOf(shape) : "";
  const auto isInScope = [&](const Outline::Function* function) {
    return containsWord(function->scope, scope);
  };
  const bool scopeTells = std::ranges::any_of(named, isInScope);
  std::vector<uint32_t> heads;
  for (const Outline::Function* function : named)
    if (!scopeTells || !function->isMember || isInScope(function)) heads.push_back(function->head);
  return heads;
}

std::vector<int32_t> ShapeFitter::shiftsThatFit(const FunctionShape& shape,
                                                std::span<const uint32_t> linesWithName) const {
  std::vector<int32_t> shifts;
  if (!hasColumns_ || shape.line == 0) return shifts;
  const TokenStarts& tokens = text_.tokens();
  const std::vector<uint32_t> heads = headsOf(shape);
  const auto isOtherClass = [&](uint32_t line) {
    const auto& functions = text_.outline().functions();
    const auto function = std::ranges::lower_bound(functions, line, {}, &Outline::Function::head);
    return function != functions.end() && function->head == line && function->name == shape.name &&
           !heads.empty() && std::ranges::count(heads, line) == 0;
  };
  const auto tryAt = [&](uint32_t line) {
    const auto shift = static_cast<int32_t>(line - shape.line);
    // This quick test rules out nearly every line.
    const auto mayFit = [&](const SourceMark& mark) {
      if (positions_ == Positions::TokenEdges) return fitOfMark(mark, mark.line + shift).isExact();
      return mark.column == 0 || tokens.at(mark.line + shift, mark.column) ||
             tokens.at(mark.line + shift, mark.column + 1) ||
             (!text_.isAscii() && hasNonAsciiBefore(text_.line(mark.line + shift), mark.column));
    };
    if (text_.outline().isDisabled(line) || !std::ranges::all_of(shape.marks, mayFit) ||
        !fitOfHead(shape, line).isExact())
      return;
    if (const Fit found = fit(shape, shift);
        found.isExact() && found.support > 0 && !isOtherClass(lineOfName(shape, line)))
      shifts.push_back(shift);
  };
  uint32_t next = 1;
  for (const uint32_t named : linesWithName)
    for (next = std::max(next, named - std::min(named, longestName - 1)); next <= named; ++next)
      if (lineOfName(shape, next) != 0) tryAt(next);
  // Where the name is found, the places that could only hold it in a macro do not count.
  if (heads.empty() && shifts.empty())
    for (uint32_t line = 1; line <= text_.lineCount(); ++line) tryAt(line);
  return shifts;
}

/// Whether the shape's only match is strong enough to accept without support from its neighbours.
bool ShapeFitter::standsAlone(const FunctionShape& shape, int32_t shift) const {
  const Fit found = fit(shape, shift);
  const bool isKnownByName =
      lineOfName(shape, shape.line + shift) != 0 && (shift == 0 || headsOf(shape).size() <= 1);
  return isKnownByName ? found.isConclusive() : found.support >= supportWithoutName;
}

std::vector<std::optional<int32_t>> ShapeFitter::find(std::span<const FunctionShape> shapes) const {
  std::unordered_map<std::string_view, std::vector<uint32_t>> linesByName;
  for (const FunctionShape& shape : shapes) linesByName[trailingWord(shape.name)];
  for (uint32_t line = 1; line <= text_.lineCount(); ++line)
    for (const std::string_view word : wordsIn(text_.line(line)))
      if (const auto lines = linesByName.find(word); lines != linesByName.end())
        lines->second.push_back(line);

  std::vector<std::vector<int32_t>> choices;
  std::vector<std::optional<int32_t>> sure;
  for (const FunctionShape& shape : shapes) {
    const std::vector<int32_t>& shifts =
        choices.emplace_back(shiftsThatFit(shape, linesByName[trailingWord(shape.name)]));
    sure.push_back(shifts.size() == 1 && standsAlone(shape, shifts[0]) ? std::optional(shifts[0])
                                                                       : std::nullopt);
  }

  // A function with twins, or with too few marks, is placed by the surely placed ones around it.
  std::vector<std::optional<int32_t>> found = sure;
  for (size_t index = 0; index < shapes.size(); ++index) {
    if (sure[index] || choices[index].empty()) continue;
    size_t above = index, below = index;
    while (above > 0 && !sure[above]) --above;
    while (below + 1 < shapes.size() && !sure[below]) ++below;
    const auto fitsAt = [&](std::optional<int32_t> shift) {
      return shift && std::ranges::count(choices[index], *shift) > 0;
    };
    const bool fitsAbove = fitsAt(sure[above]), fitsBelow = fitsAt(sure[below]);
    if (!(fitsAbove || fitsBelow) || (fitsAbove && fitsBelow && sure[above] != sure[below])) continue;
    const int32_t shift = *sure[fitsAbove ? above : below];
    const bool isNested =
        fitsAbove && !shapes[above].marks.empty() && shapes[index].line <= shapes[above].marks.back().line;
    if (isNested || (fitsAbove && fitsBelow) || fit(shapes[index], shift).isConclusive())
      found[index] = shift;
  }
  return found;
}

}  // namespace heatline
