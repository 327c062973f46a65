#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/cli/program.h"

namespace heatline::test {
namespace {

/// The path from `target` through folded stacks, as "name=samples", with a star after a recursion.
std::string hottestPathIn(const std::string& stacks, const std::string& target) {
  const Scratch folder;
  folder.write("stacks.folded", stacks);
  Json answer = heatlineJson({"callers", target, "--profile", "stacks.folded"}, {folder.path()});
  std::string path;
  for (Json& call : answer["hottestPath"])
    path += fmt::format("{}{}{}={}", path.empty() ? "" : " ", call["name"].get<std::string>(),
                        call.value("recursive", false) ? "*" : "", call["count"]["samples"].get<int>());
  return path;
}

}  // namespace

TEST_CASE("the hottest path enters no interrupt or signal handler, but a page fault") {
  for (const std::string entry :
       {"asm_sysvec_apic_timer_interrupt", "asm_common_interrupt", "el0t_64_irq", "__restore_rt"}) {
    const std::string stacks = "main;spin 50\nmain;spin;" + entry + ";handle 40\n";
    CHECK(hottestPathIn(stacks, "main") == "spin=90");
    CHECK(hottestPathIn(stacks, "spin").empty());
    CHECK(hottestPathIn(stacks + "main;spin;asm_exc_page_fault 10\n", "spin") == "asm_exc_page_fault=10");
  }
  CHECK(hottestPathIn("spin 990\nspin;rare 10\n", "spin").empty());
}

TEST_CASE("the hottest path has a recursion as one step, and goes on where it ends") {
  const std::string direct =
      "main;walk;log 10\nmain;walk;walk;leaf 30\nmain;walk;walk;walk;walk;leaf;add 60\n";
  CHECK(hottestPathIn(direct, "main") == "walk=100 walk*=90 leaf=90 add=60");
  CHECK(hottestPathIn(direct, "walk") == "walk*=90 leaf=90 add=60");
  const std::string mutual = "main;sum;term;number 20\nmain;sum;term;sum;term;sum;term;number 80\n";
  CHECK(hottestPathIn(mutual, "main") == "sum=100 term=100 sum*=80 number=100");
  CHECK(hottestPathIn("main;fib;fib;fib 70\nmain;fib 30\n", "main") == "fib=100 fib*=70");
}

TEST_CASE("callers can be limited to the workspace's code") {
  const Scratch folder;
  folder.write("app.c", "void compare() {}\nvoid main() {\n  qsort();\n}\n");
  folder.write("stacks.folded", "main (app.c:3);qsort;msort;compare (app.c:1) 7\n");
  std::vector<std::string> arguments{"callers", "compare", "--profile", "stacks.folded"};
  CHECK(heatlineJson(arguments, {folder.path()})["callers"].at(0)["name"] == "msort");
  arguments.emplace_back("--own-code");
  const Json caller = heatlineJson(arguments, {folder.path()})["callers"].at(0);
  CHECK(caller["name"] == "main");
  CHECK(caller["via"] == "qsort");
  CHECK(caller["line"] == 3);
}

}  // namespace heatline::test
