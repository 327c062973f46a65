#include <doctest/doctest.h>

#include <random>
#include <set>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

const std::string remarkedProgram = R"(float a[4096], b[4096];
__attribute__((noinline)) void add(void) {
  for (int i = 0; i < 4096; i++) a[i] += b[i]; // @wide
}
__attribute__((noinline)) float total(void) {
  float sum = 0;
  for (int i = 0; i < 4096 && a[i] >= 0; i++) sum += a[i]; // @narrow
  return sum;
}
int main(void) { return add(), total(); } // @cold
)";

/// A long name makes clang wrap the line of a remark's place.
const std::string remarkedSource = "a_folder_with_a_name_that_is_long_enough/to_be_wrapped_by_clang/app.c";

struct Remarked : Checkout {
  Remarked(const Scratch& home, const std::string& compiler) : Checkout(home) {
    write(remarkedSource, remarkedProgram);
    shell(compiler + " -O3 -gdwarf-4 -fsave-optimization-record -c " + remarkedSource +
          "; cc -no-pie -Wl,--build-id app.o -o app");
    record({{{remarkedSource + ":narrow"}, 300}, {{remarkedSource + ":wide"}, 100}});
  }

  Json remarks() const { return ask({"remarks"}); }
};

void checkRemarks(const std::string& compiler, const std::string& recordName) {
  const Scratch home;
  const Remarked app(home, compiler);
  const Json remarks = app.remarks()["remarks"];
  std::set<std::string> aboutVectors, distinct;
  for (const Json& remark : remarks) {
    const std::string marker = markerOf(linesIn(remarkedProgram).at(remark["line"].get<size_t>() - 1));
    CHECK(marker != "cold");
    CHECK(distinct.insert(remark.dump()).second);
    if (remark["message"].get<std::string>().find("vectorize") != std::string::npos &&
        remark["kind"] != "analysis")
      aboutVectors.insert(marker + " " + remark["kind"].get<std::string>());
  }
  CHECK(aboutVectors == std::set<std::string>{"narrow missed", "wide passed"});
  CHECK(remarks.at(0)["total"]["samples"] == 300);

  const std::string whole = outputOf({"gzip", "-dcf", app.root / recordName});
  const auto written = last_write_time(app.root / recordName);
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::string damaged = whole.substr(0, round % 2 == 0 ? whole.size() : random() % whole.size());
    for (int change = 0; change < round && !damaged.empty(); ++change)
      damaged[random() % damaged.size()] = "'\"{}:\n0\\"[random() % 8];
    app.write(recordName, damaged);
    last_write_time(app.root / recordName, written);
    const Outcome outcome = app.heatline({"remarks"});
    CHECK_MESSAGE(outcome.status == 0, outcome.error);
  }
  app.write(recordName, "?");
  CHECK(app.remarks()["problems"].at(0)["code"] == "damaged");
}

}  // namespace

TEST_CASE("gcc's remarks are ranked by their lines") { checkRemarks("gcc", "app.c.opt-record.json.gz"); }

TEST_CASE("clang's remarks are ranked by their lines" * doctest::test_suite("clang")) {
  checkRemarks("clang-19", "app.opt.yaml");
}

TEST_CASE("the remarks of another build are left out") {
  const Scratch home;
  const Remarked app(home, "gcc");
  SUBCASE("a later one") { app.shell("touch -d 'next minute' *.json.gz"); }
  SUBCASE("an earlier one") { app.shell("touch -d 'last hour' *.json.gz"); }
  SUBCASE("in another tree") { app.shell("mkdir debug; touch debug/CMakeCache.txt; mv *.json.gz debug"); }
  SUBCASE("or there are none") { app.shell("rm *.json.gz"); }
  const Json answer = app.remarks();
  CHECK(answer["remarks"].empty());
  CHECK(answer["problems"].at(0)["code"] == "no-remarks");
}

}  // namespace heatline::test
