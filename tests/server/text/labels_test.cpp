#include "server/text/labels.h"

#include <doctest/doctest.h>

#include "server/text/plain_text.h"
#include "tests/support/programs.h"

namespace heatline::test {

TEST_CASE("a function's label has no ABI tag, and keeps the own name of a Rust method") {
  CHECK(functionLabel("_Z5labelB5cxx11v") == "label");
  CHECK(functionLabel("<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop") == "<Vec<…> as Drop>::drop");
  CHECK(functionLabel("core::fmt::num::<impl core::fmt::Debug for usize>::fmt") == "<usize as Debug>::fmt");
  CHECK(functionLabel("<alloc::vec::Vec<T> as alloc::vec::nested::SpecFromIterNested<T, I>>::from_iter") ==
        "Vec<…>::from_iter");
}

TEST_CASE("figures and names read well") {
  CHECK(percentLabel(0.0001) == "<0.1%");
  CHECK(numberLabel(-123'456'789) == "-123,456,789");
  CHECK(weightLabel(999'600, "nanoseconds") == "1.00 ms");
  CHECK(weightLabel(1536, "bytes") == "1.50 KiB");
  CHECK(differenceLabel(-12'300'000, "count") == "−12.3 M");
  CHECK(functionLabel("_Z8makeTextB5cxx11v") == "makeText");
  CHECK(cutEnd("日本語です", 5) == "日本…");
  CHECK(cutStart("abcdef", 4) == "…def");
}

TEST_CASE("any bytes are printable, and stay text in Markdown and in a shell") {
  CHECK(printable("é\n\x7f\xc2\x9b\xed\xa0\x80") == R"(é\x0a\x7f\x9b\xed\xa0\x80)");
  CHECK(markdownText("<b>[a](c) *d*") == R"(\<b\>\[a\](c) \*d\*)");
  CHECK(markdownCode("``a") == "``` ``a ```");
  std::string script = "printf '%s|'", expected;
  for (const char* word : {"", "a b", "it's", "$(echo x)", "`echo x`", "\x1b[0m\n\xff", "~", "*"}) {
    script += " " + shellQuoted(word);
    expected.append(word) += "|";
  }
  CHECK(printable(script) == script);
  CHECK(outputOf({"bash", "-c", script}) == expected);
}

}  // namespace heatline::test
