#include "resolver/profile/text/folded_frame.h"

#include <fmt/core.h>

#include <bit>

#include "resolver/support/words.h"

namespace heatline::text {
namespace {

constexpr size_t nowhere = std::string_view::npos;

/// Removes ":12" from the end.
std::optional<uint32_t> takeLastNumber(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == nowhere || colon == 0) return std::nullopt;
  const auto line = number<uint32_t>(text.substr(colon + 1));
  if (line) text = text.substr(0, colon);
  return line;
}

/// Removes ":12" from the end, or JavaScript's ":12:3" with a column, and returns the line.
std::optional<uint32_t> takeLineNumber(std::string_view& text) {
  const auto last = takeLastNumber(text);
  return last ? takeLastNumber(text).value_or(*last) : last;
}

/// Checks the extension, which is all that distinguishes "app.py:3" from "App.run:3".
bool isSourceFile(std::string_view text) {
  const size_t dot = text.rfind('.');
  return dot != nowhere && isOneOf(text.substr(dot + 1),
                                   {"c",  "cc",    "cpp", "cxx", "h",  "hh",  "hpp", "hxx", "inl",  "tcc",
                                    "cu", "S",     "s",   "rs",  "go", "zig", "d",   "f",   "f90",  "m",
                                    "mm", "py",    "pyx", "rb",  "js", "mjs", "ts",  "php", "lua",  "java",
                                    "kt", "scala", "cs",  "jl",  "ml", "hs",  "ex",  "R",   "swift"});
}

RecordedFrame frameAt(std::string_view function, std::string_view file, uint32_t line) {
  return {std::string(trim(function)), std::string(file), line};
}

/// py-spy: "run (app.py:12)". The path may have brackets of its own.
std::optional<RecordedFrame> parseBracketed(std::string_view text) {
  if (!dropSuffix(text, ")")) return std::nullopt;
  const auto line = takeLineNumber(text);
  if (!line) return std::nullopt;
  for (size_t at = text.size(), depth = 1; at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return frameAt(text.substr(0, at), text.substr(at + 1), *line);
  }
  return std::nullopt;
}

/// async-profiler: "com/acme/App$Task.run:12", also with dots. Java names a file after its outer class.
std::optional<RecordedFrame> parseJavaMethod(std::string_view method, uint32_t line) {
  const size_t dot = method.rfind('.');
  if (dot == nowhere || method.find_first_of(" :(") != nowhere) return std::nullopt;
  std::string file(method.substr(0, std::min(dot, method.find('$'))));
  std::ranges::replace(file, '.', '/');
  const char initial = file[file.rfind('/') + 1];
  if (initial < 'A' || initial > 'Z') return std::nullopt;
  return frameAt(method, file + ".java", line);
}

/// Parses the forms that end in a line number, which has already been removed from `text`.
std::optional<RecordedFrame> parseBeforeLine(std::string_view text, uint32_t line) {
  // rbspy: "block in run - app.rb:12".
  if (const size_t dash = text.find(" - "); dash != nowhere)
    return frameAt(text.substr(0, dash), text.substr(dash + 3), line);
  if (isSourceFile(text)) {
    // stackcollapse-perf: "run:app.c:12". perf report: "run app.c:12". Or the file alone.
    const size_t cut = text.starts_with('/') ? nowhere : text.find_last_of(": ", text.find('/'));
    return cut == nowhere ? frameAt(text, text, line)
                          : frameAt(text.substr(0, cut), text.substr(cut + 1), line);
  }
  // Austin: "app.py:run:12".
  if (const size_t colon = text.rfind(':'); colon != nowhere && isSourceFile(text.substr(0, colon)))
    return frameAt(text.substr(colon + 1), text.substr(0, colon), line);
  return parseJavaMethod(text, line);
}

/// Pyroscope: "app.py:12 - run".
std::optional<RecordedFrame> parseFileFirst(std::string_view text) {
  const size_t dash = text.find(" - ");
  if (dash == nowhere) return std::nullopt;
  std::string_view file = text.substr(0, dash);
  const auto line = takeLineNumber(file);
  return line ? std::optional(frameAt(text.substr(dash + 3), file, *line)) : std::nullopt;
}

/// Whether the byte at `at` is part of a C0 or C1 control character, which a terminal would act on. A byte
/// from 0x80 to 0x9f is a C1 control unless it continues another UTF-8 character.
bool isInControlCharacter(std::string_view text, size_t at) {
  const auto byteAt = [&](size_t index) -> uint8_t { return index < text.size() ? text[index] : 0; };
  const auto isC1 = [](uint8_t byte) { return byte >= 0x80 && byte < 0xa0; };
  if (byteAt(at) < ' ' || byteAt(at) == 0x7f) return true;
  if (byteAt(at) == 0xc2) return isC1(byteAt(at + 1));
  if (!isC1(byteAt(at))) return false;
  size_t start = at;
  while (start > 0 && at - start < 3 && (byteAt(start) & 0xc0) == 0x80) --start;
  return byteAt(start) <= 0xc2 || at - start >= static_cast<size_t>(std::countl_one(byteAt(start)));
}

}  // namespace

RecordedFrame parseFoldedFrame(std::string_view text) {
  text = trim(text);
  // Flame graphs colour a frame by "_[k]", "_[j]" and the like.
  if (text.size() > 4 && text.ends_with(']') && text.substr(text.size() - 4).starts_with("_["))
    text.remove_suffix(4);
  std::optional<RecordedFrame> frame = parseBracketed(text);
  if (std::string_view before = text; const auto line = takeLineNumber(before))
    frame = parseBeforeLine(before, *line);
  if (!frame) frame = parseFileFirst(text);
  return frame && !frame->file.empty() ? *frame : RecordedFrame{.function = std::string(text)};
}

std::string escape(std::string_view text, std::string_view others) {
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool isOuter = at == 0 || at + 1 == text.size();
    if (isInControlCharacter(text, at) || (at == 0 && text.starts_with(byteOrderMark)) || byte == ';' ||
        byte == '%' || (isOuter && (byte == ' ' || byte == '#')) || others.find(text[at]) != nowhere)
      escaped += fmt::format("%{:02X}", byte);
    else
      escaped += text[at];
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto code =
        text[at] == '%' && at + 2 < text.size() ? hexNumber(text.substr(at + 1, 2)) : std::nullopt;
    plain += code ? static_cast<char>(*code) : text[at];
    if (code) at += 2;
  }
  return plain;
}

}  // namespace heatline::text
