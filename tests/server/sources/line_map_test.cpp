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

TEST_CASE("a line that was edited in place has a successor, unless its neighbours changed in number") {
  const SourceText before("a\nb\nc\n");
  CHECK(LineMap(before, SourceText("new\na\nB\nc\n")).successor(2) == 3U);
  CHECK_FALSE(LineMap(before, SourceText("a\nB\nB2\nc\n")).successor(2));
  CHECK_FALSE(LineMap(before, SourceText("a\nc\n")).successor(2));
}

TEST_CASE("line endings, a byte order mark and Latin-1 change no line") {
  const SourceText disk("caf\xe9\r\n\tb\rc"), editor(
                                                  "\xef\xbb\xbf"
                                                  "café\n  b  \nc\n");
  CHECK(disk.fingerprints() == editor.fingerprints());
}

TEST_CASE("pairs have equal text and keep their order, however many lines repeat") {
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
    for (uint32_t line = 1, last = 0; line <= before.lineCount(); ++line)
      if (const auto now = map.after(line)) {
        REQUIRE(before.line(line) == after.line(*now));
        REQUIRE(*now > std::exchange(last, *now));
        REQUIRE(map.before(*now) == line);
      }
  }
}

}  // namespace heatline::test
