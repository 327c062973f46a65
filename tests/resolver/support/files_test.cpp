#include "resolver/support/files.h"

#include <doctest/doctest.h>

#include "tests/support/scratch.h"

namespace heatline::test {

TEST_CASE("a file is read whole up to the limit, also where it states no size") {
  const Scratch scratch;
  const std::string content(200'000, 'x');
  const auto file = scratch.write("file", content);
  CHECK(readWholeFile(file, content.size()) == content);
  CHECK_FALSE(readWholeFile(file, content.size() - 1));
  CHECK(readWholeFile("/proc/sys/kernel/ostype", 6) == "Linux\n");
  CHECK_FALSE(readWholeFile("/proc/sys/kernel/ostype", 5));
}

}  // namespace heatline::test
