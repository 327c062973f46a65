#include <doctest/doctest.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

const std::string sharedProgram = R"(volatile long sink;
const char* secret = "outside any function";
void steady(void) {
  sink += 1; // @steady
}
void slow(void) {
  sink |= 2; /* </script><img src=x onerror="document.title='hit'"> */ // @slow
}
void cold(void) {
  sink += 31337;
}
int main(void) {
  slow(); // @call
}
)";

struct Runs : Checkout {
  explicit Runs(const Scratch& home) : Checkout(home) {
    write("app.c", sharedProgram);
    shell("cc -g -Wl,--build-id app.c -o app");
    for (const auto& [name, slow] :
         {std::pair{"old.data", 4000U}, {"same.data", 4040U}, {"worse.data", 8000U}, {"better.data", 1000U}})
      record({{{"app.c:steady"}, 4000}, {{"app.c:slow", "app.c:call"}, slow}}, name);
  }
  Outcome verdict(const std::string& profile, const std::string& baseline,
                  const std::string& percent = "20") const {
    return heatline({"report", profile, "--baseline", baseline, "--fail-above", percent});
  }
};

}  // namespace

TEST_CASE("only a rise beyond the limit and beyond noise fails, and its line is named") {
  const Scratch home;
  const Runs runs(home);
  CHECK(runs.verdict("same.data", "old.data", "0").status == 0);
  CHECK(runs.verdict("better.data", "old.data").status == 0);
  CHECK(runs.verdict("worse.data", "old.data", "60").status == 0);
  CHECK(runs.heatline({"report", "worse.data", "--fail-above", "5"}).status == 2);
  REQUIRE(runs.heatline({"export", "old.data", "-o", "old.pprof"}).status == 0);
  for (const char* baseline : {"old.data", "old.pprof"}) {
    const Outcome worse = runs.verdict("worse.data", baseline);
    CHECK(worse.status == 3);
    CHECK(says(worse.error, "+50.0%"));
    CHECK(says(worse.error, "app.c:7"));
  }
}

TEST_CASE("a comparison that cannot be trusted is no pass") {
  const Scratch home;
  const Runs runs(home);
  runs.shell("head -c $(($(wc -c <worse.data) / 2)) worse.data >cut.data");
  runs.record({{{"app.c:slow"}, 20}}, "few.data");
  runs.record({{{"app.c:slow"}, 150}}, "short.data");
  runs.record({{{"app.c:slow"}, 230}}, "longer.data");
  for (const char* name : {"cut.pprof", "cut.folded"})
    CHECK(says(runs.heatline({"export", "cut.data", "-o", name}).error, "cut short"));
  for (const auto& [profile, baseline] : {std::pair{"cut.data", "old.data"},
                                          {"old.data", "cut.data"},
                                          {"few.data", "old.data"},
                                          {"old.data", "cut.pprof"},
                                          {"cut.folded", "old.data"},
                                          {"longer.data", "short.data"}}) {
    CAPTURE(std::string(profile) + " against " + baseline);
    const Outcome outcome = runs.verdict(profile, baseline);
    CHECK(outcome.status == 1);
    CHECK(says(outcome.error, "no verdict"));
  }
}

TEST_CASE("several runs get a verdict only if each is whole and on its own side") {
  const Scratch home;
  const Runs runs(home);
  const auto verdict = [&](std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"report", "--fail-above", "10%", "--baseline", "old.data", "--baseline", "same.data"});
    return runs.heatline(words);
  };
  runs.record({{{"app.c:slow"}, 3}}, "few.data");
  CHECK(verdict({"worse.data", "worse.data"}).status == 3);
  CHECK(says(verdict({"worse.data", "worse.data", "few.data"}).error, "a run of the profile has only 3"));
  runs.heatline({"export", "old.data", "same.data", "-o", "both.pprof"});
  CHECK(says(runs.verdict("worse.data", "both.pprof").error, "the sum of 2 runs"));
  runs.shell("cc -g -O1 -Wl,--build-id app.c -o app");
  runs.record({{{"app.c:slow"}, 12000}}, "rebuilt.data");
  CHECK(says(verdict({"old.data", "rebuilt.data"}).error, "different builds"));
  CHECK(runs.verdict("worse.data", "old.data", "nan").status == 2);
}

TEST_CASE("text from outside the workspace is in no page or table, even through a link") {
  const Scratch home;
  const Checkout checkout(home);
  home.write("outside/lib.c", "volatile int hidden;\nint main(void) {\n  hidden++; // @hot\n}\n");
  checkout.shell("ln -s ../outside/lib.c link.c && cc -g link.c -o app");
  checkout.record({{{"link.c:hot"}, 200}});
  CHECK(says(checkout.heatline({"report"}).out, "hidden++"));
  CHECK(!says(checkout.heatline({"report", "--format", "markdown"}).out, "hidden"));
  CHECK(!says(checkout.heatline({"export", "--format", "html"}).out, "hidden++"));
}

TEST_CASE("the Markdown table keeps code in its cell") {
  const Scratch home;
  const Runs runs(home);
  const std::string table =
      runs.heatline({"report", "worse.data", "--baseline", "old.data", "--format", "markdown"}).out;
  for (const auto& [limit, verdict] : {std::pair{"5", "### Failed"}, {"500", "### Passed"}})
    CHECK(runs.heatline({"report", "worse.data", "--baseline", "old.data", "--format", "markdown",
                         "--fail-above", limit})
              .out.starts_with(verdict));
  CHECK(says(table, "| Loss | Where | Code |\n"));
  CHECK(says(table, "| `app.c:7` | `sink \\|= 2; "));
}

TEST_CASE("a page holds only sampled functions, or no source at all, and replaces only a page") {
  const Scratch home;
  const Runs runs(home);
  REQUIRE(runs.heatline({"export", "worse.data", "-o", "page.html"}).status == 0);
  const std::string page = contentOf(runs.root / "page.html");
  CHECK(says(page, "sink += 1;"));
  for (const std::string& hidden :
       {std::string("outside any"), std::string("31337"), std::string("<img"), runs.root.string()})
    CHECK(!says(page, hidden));
  REQUIRE(runs.heatline({"export", "worse.data", "--baseline", "old.data", "--no-source", "-o", "page.html"})
              .status == 0);
  CHECK(!says(contentOf(runs.root / "page.html"), "sink"));
  runs.write("mine.html", "<!doctype html>\n<p>mine");
  CHECK(runs.heatline({"export", "worse.data", "-o", "mine.html"}).status == 1);
}

}  // namespace heatline::test
