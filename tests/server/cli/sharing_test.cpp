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
  for (const auto& [profile, baseline] :
       {std::pair{"cut.data", "old.data"}, {"old.data", "cut.data"}, {"few.data", "old.data"}}) {
    const Outcome outcome = runs.verdict(profile, baseline);
    CHECK(outcome.status == 1);
    CHECK(says(outcome.error, "no verdict"));
  }
}

TEST_CASE("the Markdown table keeps code in its cell") {
  const Scratch home;
  const Runs runs(home);
  const std::string table =
      runs.heatline({"report", "worse.data", "--baseline", "old.data", "--format", "markdown"}).out;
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

TEST_SUITE("recorded") {
  TEST_CASE("Node's generated code has lines, from its jitdump and after perf inject") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("app.js",
                   "function mix(n) {\n  let x = 1;\n  for (let i = 0; i < n; i++)\n    x = (x * 31 + i) % "
                   "1000003; // @hot\n  return x;\n}\n"
                   "for (let round = 0; round < 1000; round++) mix(100000);\n");
    checkout.shell("perf record --no-buildid-cache -k mono -o perf.data node --perf-prof app.js");
    CHECK(checkout.shown("app.js").at("hot") >
          checkout.ask({"report"})["selected"]["samples"].get<int64_t>() / 3);
    // Node 20 garbles the name of a script that it has resolved itself, and perf inject cannot read that.
    checkout.shell(
        "perf record --no-buildid-cache -k mono -o perf.data node --perf-prof -e "
        "'vm.runInThisContext(fs.readFileSync(\"app.js\", \"utf8\"), process.argv[1])' $PWD/app.js && "
        "HOME=$PWD perf inject --jit -i perf.data -o injected.data");
    const Checkout::Counts direct = checkout.shown("app.js");
    CHECK(checkout.shown("app.js", {"--profile", "injected.data"}).at("hot") == direct.at("hot"));
  }
}

TEST_CASE("heaptrack's own file has the leak on its line") {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("app.c",
                 "#include <stdlib.h>\nvoid* volatile kept;\nint main(void) {\n  for (int i = 0; i < 500; "
                 "i++) free(kept = malloc(9)); // @churn\n"
                 "  for (int i = 0; i < 7; i++) kept = malloc(99); // @leak\n}\n");
  checkout.shell("cc -g app.c -o app && heaptrack -o heap ./app && mv heap.* perf.data");
  CHECK(checkout.shown("app.c") == Checkout::Counts{{"churn", 500}, {"leak", 7}});
  CHECK(checkout.shown("app.c", {"--event", "leaked"}) == Checkout::Counts{{"leak", 7}});
}

}  // namespace heatline::test
