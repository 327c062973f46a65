#include "resolver/address/pasted_address.h"

#include <algorithm>
#include <span>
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
  // A sanitizer's headline names the bad data address first, and then the instruction.
  const auto pc =
      std::ranges::find_if(words, [](std::string_view word) { return word == "pc" || word == "(pc"; });
  for (const std::string_view word : std::span(pc != words.end() ? pc : words.begin(), words.end())) {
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
  if (inside.find("+0x") != inside.npos || inside.starts_with("0x") || inside.starts_with("pc ") ||
      inside.starts_with('<'))
    return {};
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
  // In a frame of perf script, the name is all that follows the address, whatever blanks it has.
  std::string_view afterAddress = before;
  const bool isPerfFrame = (pasted.isInlined || !pasted.object.empty()) &&
                           text::hexNumber(text::takeWord(afterAddress)) && !afterAddress.empty() &&
                           !text::contains(afterAddress, ": ");
  const size_t start = isPerfFrame ? before.size() - text::trim(afterAddress).size() : startOfName(before);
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

/// Reads "segfault at 8 ip 55b9c2727139 sp 7ffec254 error 4 in app[1139,55b9c2727000+1000]", or a trap's
/// "ip:55b9…".
std::optional<PastedAddress> parseFault(std::string_view text) {
  const size_t ip = std::min(text.find(" ip "), text.find(" ip:")), in = text.find(" in ", ip);
  const size_t close = text.find(']', text.find('+', in)), open = text.rfind('[', close);
  if (in == text.npos || close == text.npos || open == text.npos || open < in) return std::nullopt;
  std::string_view afterIp = text.substr(ip + 4), mapping = text.substr(open + 1, close - open - 1);
  PastedAddress::Fault fault;
  if (text::contains(mapping, ",")) fault.fileOffset = text::hexNumber(text::takeUntil(mapping, ','));
  const auto address = text::hexNumber(text::takeWord(afterIp)),
             start = text::hexNumber(text::takeUntil(mapping, '+')), size = text::hexNumber(mapping);
  if (!address || !start || !size) return std::nullopt;
  fault.start = *start;
  fault.size = *size;
  return PastedAddress{
      .number = address, .object = std::string(text.substr(in + 4, open - in - 4)), .fault = fault};
}

/// Reads "#1  0x000055555555519d in run (c=1) at c.c:14". gdb leaves out an address at the start of a line,
/// and writes "from LIBRARY" where it has no line. A sanitizer's frame has no list of arguments after a
/// blank.
std::optional<PastedAddress> parseDebuggerFrame(std::string_view text) {
  const auto depth =
      text::dropPrefix(text, "#") ? text::number<unsigned>(text::takeWord(text)) : std::nullopt;
  if (!depth) return std::nullopt;
  PastedAddress pasted{.frame = PastedAddress::DebuggerFrame()};
  if (text = text::trim(text); text.starts_with("0x")) {
    pasted.number = wholeHexNumber(text::takeWord(text));
    if (!pasted.number || text::takeWord(text) != "in") return std::nullopt;
    pasted.isReturnAddress = *depth > 0;
  }
  if (const size_t at = text.rfind(") at "); at != text.npos && text.rfind(':') > at) {
    pasted.frame->file = text.substr(at + 5, text.rfind(':') - at - 5);
    pasted.frame->line = text::number<uint32_t>(text.substr(text.rfind(':') + 1)).value_or(0);
    text = text.substr(0, at + 1);
  } else if (const size_t from = text.rfind(") from "); from != text.npos) {
    pasted.object = text.substr(from + 7);
    text = text.substr(0, from + 1);
  }
  const size_t equals = text.find('=', text.find(" (")), arguments = text.rfind(" (", equals);
  if (!text.ends_with(')') || arguments == text.npos || (equals == text.npos && !text.ends_with(" ()")))
    return std::nullopt;
  if (const std::string_view name = text::trim(text.substr(0, arguments)); name != "??")
    pasted.frame->function = name;
  return pasted.number || pasted.frame->line != 0 ? std::optional(pasted) : std::nullopt;
}

}  // namespace

std::optional<PastedAddress> parseSymbolizedFrame(std::string_view text) {
  text = withoutAny(text, pastedBlanks);
  if (!text::takeWord(text).starts_with('#')) return std::nullopt;
  const std::optional<uint64_t> number = wholeHexNumber(text::takeWord(text));
  if (!number || text::takeWord(text) != "in") return std::nullopt;
  std::string_view place = text::takeLastWord(text);
  const std::string file(text::takeUntil(place, ':'));
  const auto line = text::number<uint32_t>(text::takeUntil(place, ':'));
  if (!line) return std::nullopt;
  // The sanitizer has already moved a return address back into its call.
  return PastedAddress{.number = number, .frame = {{std::string(text::trim(text)), file, *line}}};
}

PastedAddress parsePastedAddress(std::string_view text) {
  text::dropPrefix(text, text::byteOrderMark);
  const bool isIndented = text.starts_with(' ');
  const std::string_view whole = text = withoutAny(text, pastedBlanks);
  if (const auto fault = parseFault(text)) return *fault;
  if (const auto frame = parseDebuggerFrame(text)) return *frame;
  PastedAddress pasted{.isInlined = text.ends_with("(inlined)")};
  pasted.buildId = takeBuildId(text);
  pasted.object = takeObject(text);
  takeNameAndOffset(text, pasted);
  // Only a kernel's call trace prints a function's size, and a prefix or an indent shows that this is a line
  // of it.
  if (text::contains(whole, "/0x") && pasted.offset && (isIndented || !text.empty()))
    pasted.isReturnAddress =
        !text::contains(text, "IP") && !text::contains(text, "pc :") && !text::contains(text, "PC is");
  // glibc's backtrace ends a line with the runtime address in brackets.
  if (whole.ends_with(']') && text::contains(whole, "[0x") && whole.find('(') < whole.rfind("[0x") &&
      !whole.starts_with('['))
    pasted.isReturnAddress = true;

  pasted.number = numberAmong(pastedWords(text));
  if (!pasted.offset && pasted.object.empty() && !text.starts_with("0x") && startOfName(text) == 0)
    pasted.name = text;
  if (!pasted.number && pasted.name.empty())
    throw Error("there is no address in \"{}\"", whole.substr(0, 200));
  return pasted;
}

}  // namespace heatline
