#include "server/sources/line_map.h"

#include <doctest/doctest.h>

#include <array>
#include <random>
#include <utility>

namespace heatline::test {
namespace {

/// In both texts a line may start with a digit, which is cut off. Returns the digits of `after` as those of
/// `before` would be placed, with a dot for a line that gets none.
std::pair<std::string, std::string> placedAndWanted(const std::vector<std::string>& before,
                                                    const std::vector<std::string>& after) {
  const auto split = [](const std::vector<std::string>& lines) {
    std::string digits, text;
    for (const std::string& line : lines) {
      const bool isMarked = !line.empty() && line[0] >= '0' && line[0] <= '9';
      digits += isMarked ? line[0] : '.';
      text += line.substr(isMarked ? 1 : 0) + "\n";
    }
    return std::pair(digits, text);
  };
  const auto [oldDigits, oldText] = split(before);
  const auto [wanted, text] = split(after);
  const LineMap map{SourceText(oldText), SourceText(text)};
  std::string placed;
  for (uint32_t line = 1; line <= after.size(); ++line)
    placed += map.before(line) ? oldDigits[*map.before(line) - 1] : '.';
  return {placed, wanted};
}

void checkPlaces(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  const auto [placed, wanted] = placedAndWanted(before, after);
  CHECK(placed == wanted);
}

}  // namespace

TEST_CASE("a line is not taken for its twin in another function") {
  const std::vector<std::string> two{"f() {", "1  n++;", "}", "g() {", "2  n++;", "}"};
  checkPlaces(two, {"g() {", "2  n++;", "}"});
  checkPlaces(two, {"f() {", "}", "g() {", "2  n++;", "}"});
  checkPlaces(two, {"e() {", "  n++;", "}", "f() {", "1  n++;", "}", "g() {", "2  n++;", "}"});
  checkPlaces(two, {"f() {", "1  n++;", "}", "h() {", "  n++;", "}", "g() {", "2  n++;", "}"});
}

TEST_CASE("counts stay in a function that was copied and then edited") {
  const std::vector<std::string> one{"f() {", "1  a();", "2  slow();", "3  b();",
                                     "}",     "g() {",   "4  c();",    "}"};
  checkPlaces(one, {"f() {", "1  a();", "  fast();", "3  b();", "}", "old() {", "  a();", "  slow();",
                    "  b();", "}", "g() {", "4  c();", "}"});
  checkPlaces(one, {"old() {", "  a();", "  slow();", "  b();", "}", "f() {", "1  a();", "  fast();",
                    "3  b();", "}", "g() {", "4  c();", "}"});
}

TEST_CASE("a function keeps its counts when its head is edited, and while a line in it is not indented yet") {
  const std::vector<std::string> one{"#include <a>", "f() {", "1  a();", "2  b();", "}"};
  checkPlaces(one, {"#include <a>", "e() {", "}", "f(int n) {", "1  a();", "2  b();", "}"});
  checkPlaces(one, {"#include <a>", "1  a();", "2  b();", "}"});
  checkPlaces(one, {"#include <a>", "f() {", "1  a();", "if (n) {", "2  b();", "}"});
}

TEST_CASE("a moved function takes its counts along, even among functions with equal heads") {
  checkPlaces({"f() {", "1  a();", "}", "g() {", "2  b();", "3  a();", "}"},
              {"g() {", "2  b();", "3  a();", "}", "f() {", "  c();", "1  a();", "}"});
  checkPlaces({"struct A {", "  int size() {", "1    return n;", "  }", "};", "struct B {", "  int size() {",
               "2    return n;", "  }", "};"},
              {"struct B {", "  int size() {", "2    return n;", "  }", "};", "struct A {", "  int size() {",
               "1    return n;", "  }", "};"});
  checkPlaces({"namespace a {", "f() {", "1  n++;", "}", "}", "namespace b {", "f() {", "2  n++;", "}", "}"},
              {"namespace b {", "f() {", "2  n++;", "}", "}", "namespace a {", "f() {", "1  n++;", "}", "}"});
  checkPlaces({"f(", "    int n) {", "1  n++;", "}", "f(", "    long n) {", "2  n++;", "}"},
              {"f(", "    long n) {", "2  n++;", "}", "f(", "    int n) {", "1  n++;", "}"});
  checkPlaces({"def f():", "1    n += 1", "def g():", "2    n += 1"},
              {"def g():", "2    n += 1", "def f():", "1    n += 1"});
}

TEST_CASE("a copy gets no counts, and a renamed function keeps its own") {
  const std::vector<std::string> one{"f() {", "1  a();", "2  slow();", "3  b();", "4  c();", "}"};
  checkPlaces(one, {"#if 0", "f() {", "  a();", "  slow();", "  b();", "  c();", "}", "#endif", "f() {",
                    "1  a();", "3  b();", "4  c();", "}"});
  checkPlaces(one, {"/*", "f() {", "  a();", "  slow();", "  b();", "  c();", "}", "*/"});
  checkPlaces(one, {"renamed() {", "1  a();", "2  slow();", "3  b();", "4  c();", "}"});
  checkPlaces(one, {"renamed() {", "1  a();", "  fast();", "3  b();", "4  c();", "}"});
  checkPlaces(one, {"other() {", "  x();", "  y();", "  z();", "  c();", "}"});
  checkPlaces({"struct A {", "  f() {", "1    a();", "2    slow();", "  }", "};"},
              {"struct Old {", "  f() {", "    a();", "    slow();", "  }", "};", "struct A {", "  f() {",
               "1    a();", "  }", "};"});
}

TEST_CASE("a loop's head and end stay with its body when a twin loop is typed beside it") {
  const std::vector<std::string> one{"f() {", "1  for (;;) {", "2    a();", "3  }", "}"};
  checkPlaces(one, {"f() {", "  for (;;) {", "    b();", "  }", "1  for (;;) {", "2    a();", "3  }", "}"});
  checkPlaces(one, {"f() {", "  for (;;) {", "1  for (;;) {", "2    a();", "3  }", "}"});
  checkPlaces({"f() {", "1  for (;;) {", "2    a();", "  }", "}"},
              {"f() {", "1  for (;;) {", "2    a();", "  }", "  for (;;) {", "    b();", "  }", "}"});
  checkPlaces({"f()", "{", "1  while (n)", "  {", "2    for (;;)", "3      a();", "  }", "}"},
              {"f()", "{", "  while (n)", "  {", "    for (;;)", "      b();", "  }", "1  while (n)", "  {",
               "2    for (;;)", "3      a();", "  }", "}"});
}

TEST_CASE("a statement that was edited in place has a successor, and one that was replaced has none") {
  const SourceText before("first();\nsum += table[i] * 2;\nlast();\n");
  const auto successorIn = [&](const char* text) {
    const SourceText after(text);
    return successorOf(2, LineMap(before, after), before, after).value_or(0);
  };
  CHECK(successorIn("new\nfirst();\nsum += table[i] << 1;\nlast();\n") == 3);
  CHECK(successorIn("first();\nprefetch();\nsum += table[i] * 3;\nlast();\n") == 3);
  CHECK(successorIn("first();\nprint(out);\nlast();\n") == 0);
  CHECK(successorIn("first();\nsum += table[i] * 3;\nsum += table[i] * 4;\nlast();\n") == 0);
  CHECK(successorIn("first();\nlast();\n") == 0);
}

TEST_CASE("line endings, a byte order mark and the file's encoding change no line") {
  const auto keepsAll = [](const std::string& onDisk, const std::string& inEditor) {
    const LineMap map{SourceText("a(); // " + onDisk + ".\r\n\tb\rc"),
                      SourceText("\xef\xbb\xbf"
                                 "a(); // " +
                                 inEditor + ".\n  b  \nc\n")};
    return map.after(1) == 1U && map.after(2) == 2U && map.after(3) == 3U;
  };
  CHECK(keepsAll("caf\xe9", "café"));
  CHECK(keepsAll("\xf6\xe8\xea\xeb", "цикл"));
  CHECK(keepsAll("\x96 \x93x\x94", "– “x”"));
  // In Shift JIS the second bytes of these are 'M' and a backslash, and GB 18030 has digits in its
  // characters.
  CHECK(keepsAll("\x94M\x82\xa2\x95\\", "熱い表"));
  CHECK(keepsAll("\x81\x30\x89\x38", "ß"));
  // Between two texts in UTF-8, every letter counts.
  CHECK_FALSE(keepsAll("сумма", "итог"));
}

TEST_CASE("pairs have equal text, however many lines repeat") {
  std::mt19937 random(11);
  const auto anyText = [&] {
    const std::array lines{"f() {", "g() {", "}", "", "  a;", "  b;", "  c;", "  d;", "  e;"};
    std::string text;
    for (size_t left = random() % 30; left > 0; --left) text.append(lines[random() % lines.size()]) += "\n";
    return text;
  };
  for (int round = 0; round < 2'000; ++round) {
    const SourceText before(anyText()), after(anyText());
    const LineMap map(before, after);
    for (uint32_t line = 1; line <= before.lineCount(); ++line)
      if (const auto now = map.after(line)) {
        REQUIRE(before.line(line) == after.line(*now));
        REQUIRE(map.before(*now) == line);
      }
  }
}

}  // namespace heatline::test
