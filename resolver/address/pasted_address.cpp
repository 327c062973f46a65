#include "resolver/address/pasted_address.h"

#include <algorithm>
#include <vector>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

constexpr std::string_view pastedBlanks = " \t\r\n";

std::string_view withoutAny(std::string_view text, std::string_view letters) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(letters)));
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

std::optional<uint64_t> wholeHexNumber(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  return text::hexNumber(word);
}

std::vector<std::string_view> pastedWords(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = withoutAny(text, pastedBlanks)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(pastedBlanks)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

/// Returns the start of the name at the end of `text`. The name may contain blanks inside balanced brackets.
size_t startOfName(std::string_view text) {
  size_t depth = 0, start = text.size();
  if (text.ends_with(" const")) start -= 6;
  if (const size_t keyword = text.rfind("operator");
      keyword != text.npos && text.find_first_of(":(", keyword) == text.npos)
    start = keyword;  // an operator's symbol may be an unbalanced bracket
  for (; start > 0; --start) {
    const char letter = text[start - 1];
    if (letter == ')' || letter == '>') ++depth;
    if (depth == 0 && std::string_view(" \t(<").find(letter) != text.npos) break;
    if (letter == '(' || letter == '<') --depth;
  }
  return start;
}

/// The address in words such as "#3 0x55d0c1 in main" or "app 12 [001] 5.5: 250000 cpu-clock: 55d0c1 main".
std::optional<uint64_t> numberAmong(const std::vector<std::string_view>& words) {
  for (const std::string_view word : words) {
    const std::string_view bare = withoutAny(word.substr(word.starts_with("pc=") ? 3 : 0), "[]<>(),:;");
    const bool isMarked = bare.starts_with("0x") || word.starts_with("[<");  // "[<" is an older kernel's oops
    if (isMarked && wholeHexNumber(bare)) return wholeHexNumber(bare);
  }
  const auto isLabel = [](std::string_view word) { return word.ends_with(':'); };
  const auto first = std::find_if(words.rbegin(), words.rend(), isLabel).base();
  if (first == words.end()) return std::nullopt;
  return wholeHexNumber(first->starts_with("0010:") ? first->substr(5) : *first);
}

/// Takes "(BuildId: 1f2e)" from the end of `text`.
BuildId takeBuildId(std::string_view& text) {
  constexpr std::string_view label = "(BuildId:";
  const size_t start = text.find(label);
  if (start == text.npos) return {};
  BuildId id = BuildId::fromHex(withoutAny(text.substr(start + label.size()), " )"));
  text = withoutAny(text.substr(0, start), pastedBlanks);
  return id;
}

/// Takes perf script's "(/path)" or an oops's "[module]" from the end of `text`.
std::string_view takeObject(std::string_view& text) {
  const bool isModule = text.ends_with(']');
  if (!isModule && !text.ends_with(')')) return {};
  constexpr std::string_view deleted = " (deleted))";
  const size_t end = text.size() - (text.ends_with(deleted) ? deleted.size() : 1);
  const size_t bracket = text.substr(0, end).rfind(isModule ? " [" : " (");
  if (bracket == text.npos) return {};
  const std::string_view inside = text.substr(bracket + 2, end - bracket - 2);
  if (inside.find("+0x") != inside.npos || inside.starts_with("0x") || inside.starts_with('<')) return {};
  text = text.substr(0, bracket);
  // gdb prints a function's arguments in the same place.
  const bool isArguments = inside.find('=') != inside.npos && !inside.starts_with('/');
  if (isArguments || inside == "inlined" || inside == "[unknown]") return {};
  return isModule ? inside.substr(0, inside.find(' ')) : inside;
}

/// Takes the last NAME+OFFSET, and all that follows it, from `text`.
void takeNameAndOffset(std::string_view& text, PastedAddress& pasted) {
  const size_t plus = text.rfind('+');
  std::string_view distance = plus != text.npos ? withoutAny(text.substr(plus + 1), " ") : "";
  distance = distance.substr(0, distance.find_first_of("/) ]>"));
  pasted.offset = wholeHexNumber(distance);
  if (!pasted.offset) return;
  pasted.symbolOffset = text::number<uint64_t>(distance).value_or(*pasted.offset);

  const std::string_view before = text.substr(0, text.substr(0, plus).find_last_not_of(' ') + 1);
  const size_t start = startOfName(before);
  pasted.name = before.substr(start);
  if (pasted.name.starts_with("0010:")) pasted.name.erase(0, 5);  // the code segment, in an oops
  text = before.substr(0, start);
  // HotSpot prints "C  [libfoo.so+0x1234]", where the C must not be read as a hex number.
  if (pasted.name.starts_with('[') && !pasted.name.ends_with(']')) {
    pasted.name.erase(0, 1);
    text = {};
  }
  if (!text.ends_with('(') || text.ends_with(" (")) return;
  // glibc's backtrace prints ./app(main+0x1a) or ./app(+0x1234).
  text.remove_suffix(1);
  if (const auto words = pastedWords(text); !words.empty())
    (pasted.name.empty() ? pasted.name : pasted.object) = words.back();
}

}  // namespace

PastedAddress parsePastedAddress(std::string_view text) {
  text::dropPrefix(text, text::byteOrderMark);
  const std::string_view whole = text = withoutAny(text, pastedBlanks);
  PastedAddress pasted;
  pasted.buildId = takeBuildId(text);
  pasted.object = takeObject(text);
  takeNameAndOffset(text, pasted);

  pasted.number = numberAmong(pastedWords(text));
  if (!pasted.offset && pasted.object.empty() && !text.starts_with("0x") && startOfName(text) == 0)
    pasted.name = text;
  if (!pasted.number && pasted.name.empty())
    throw Error("there is no address in \"{}\"", whole.substr(0, 200));
  return pasted;
}

}  // namespace heatline
