#include "protocol/text.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

#include "protocol/uri.h"

namespace heatline::protocol {
namespace {

std::string withBarAt(std::string text, Range range, Encoding encoding = Encoding::Utf16) {
  applyChange(text, {range, "|"}, encoding);
  return text;
}

}  // namespace

TEST_CASE("a position counts the units of its encoding") {
  for (const auto& [encoding, units] :
       {std::pair{Encoding::Utf8, 6U}, {Encoding::Utf16, 3U}, {Encoding::Utf32, 2U}}) {
    CHECK(lengthOf("é🔥", encoding) == units);
    CHECK(withBarAt("é🔥ab", {{0, units}, {0, units + 1}}, encoding) == "é🔥|b");
  }
  CHECK(withBarAt("🔥", {{0, 1}, {0, 1}}) == "|🔥");
}

TEST_CASE("lines end in LF, CRLF or CR, and a position past an end means that end") {
  CHECK(withBarAt("a\nb\r\nc\rd", {{2, 0}, {3, 0}}) == "a\nb\r\n|d");
  CHECK(withBarAt("a\r\nb", {{0, 9}, {0, 9}}) == "a|\r\nb");
  CHECK(withBarAt("a\nb", {{1, 0}, {9, 9}}) == "a\n|");
  CHECK(withBarAt("ab", {{0, 1}, {0, 0}}) == "a|b");
}

TEST_CASE("a line starts where it was written, in any mix of line endings") {
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    std::vector<size_t> starts{0};
    for (size_t left = random() % 8; left > 0; --left) {
      // After a CR, an empty line's LF would be the rest of one ending.
      text.append(random() % 3 + (text.ends_with('\r') ? 1 : 0), 'x');
      text += std::array{"\n", "\r\n", "\r"}[random() % 3];
      starts.push_back(text.size());
    }
    text.append(random() % 2, 'x');
    starts.push_back(text.size());
    for (uint32_t line = 0; line < starts.size(); ++line)
      REQUIRE(withBarAt(text, {{line, 0}, {line, 0}}).find('|') == starts[line]);
  }
}

TEST_CASE("each editor's spelling of a URI gives the same path") {
  for (const char* uri : {"file:///a%20b%2B%C3%A9%40c", "file:///a%20b+%c3%a9@c", "file:/a b+é@c",
                          "file://localhost/a%20b+%C3%A9@c"})
    CHECK(pathOfUri(uri).value_or("") == "/a b+é@c");
  CHECK(pathOfUri("file:///100%/%z1%4").value_or("") == "/100%/%z1%4");
  for (const char* uri : {"untitled:1", "file://host/a", "file:///a%00b", "file:"})
    CHECK_FALSE(pathOfUri(uri));

  std::string everyByte = "/";
  for (int byte = 1; byte < 256; ++byte) everyByte += static_cast<char>(byte);
  CHECK(pathOfUri(uriOfPath(everyByte)).value_or("") == everyByte);
  CHECK(uriOfPath("/a b/é#") == "file:///a%20b/%C3%A9%23");
}

}  // namespace heatline::protocol
