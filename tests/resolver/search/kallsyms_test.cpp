#include "resolver/search/kallsyms.h"

#include <doctest/doctest.h>
#include <sys/utsname.h>

#include <fstream>
#include <map>
#include <sstream>

#include "tests/support/scratch.h"

namespace heatline::test::resolving {

TEST_CASE("kernel: a second recording of the running kernel gets its names too") {
  struct Listed {
    uint64_t address = 0;
    std::string type, name, module;
  };
  // Where the kernel hides its addresses they are 0, and nothing has a name.
  Listed start, own, outside;
  std::map<uint64_t, int> aliases;
  std::ifstream list("/proc/kallsyms");
  for (std::string line; std::getline(list, line);) {
    Listed entry;
    std::istringstream(line) >> std::hex >> entry.address >> entry.type >> entry.name >> entry.module;
    ++aliases[entry.address];
    if (entry.name == "_stext") start = entry;
    if (entry.name == "schedule") own = entry;
    if (outside.name.empty() && !entry.module.empty() && entry.type == "t" &&
        !entry.name.starts_with("__pfx_"))
      outside = entry;
  }
  utsname system{};
  REQUIRE(uname(&system) == 0);
  const Kallsyms::Kernel kernel{{}, system.release, "_stext", RuntimeAddress{start.address}};

  const Kallsyms first(kernel, {}), second(kernel, {});
  for (const Kallsyms* names : {&first, &second}) {
    CHECK(names->nameAt(RuntimeAddress{own.address}) == (own.address != 0 ? own.name : ""));
    if (outside.address != 0 && aliases[outside.address] == 1 && !outside.name.starts_with('$'))
      CHECK(names->nameAt(RuntimeAddress{outside.address}) == outside.name);
  }
}

TEST_CASE("kernel: a list of names that was replaced is read again") {
  const Scratch scratch;
  const auto namesFrom = [&](std::string_view text) {
    SearchPaths search;
    search.kallsyms = scratch.write("list", text);
    return Kallsyms({{}, "none", "_text", RuntimeAddress{0x1000}}, search);
  };
  const Kallsyms first = namesFrom("1000 T _text\n1100 T one\n1200 T _etext\n");
  CHECK(first.nameAt(RuntimeAddress{0x1100}) == "one");
  CHECK(namesFrom("1000 T _text\n1100 T other\n1200 T _etext\n").nameAt(RuntimeAddress{0x1100}) == "other");
}

}  // namespace heatline::test::resolving
