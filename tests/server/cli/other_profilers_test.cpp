#include <doctest/doctest.h>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

/// The last line leaks `bytes` seven times.
void recordAllocations(const Checkout& checkout, const std::string& bytes, const std::string& name) {
  checkout.write("app.c",
                 "#include <stdlib.h>\nvoid* volatile kept;\nint main(void) {\n"
                 "  for (int i = 0; i < 500; i++) free(kept = malloc(9)); // @churn\n"
                 "  for (int i = 0; i < 7; i++) kept = malloc(" +
                     bytes + "); // @leak\n}\n");
  checkout.shell("cc -g app.c -o app && heaptrack -o heap ./app && mv heap.* " + name);
}

}  // namespace

TEST_SUITE("recorded") {
  TEST_CASE("Node's code has the lines of the script that it was inlined from, also after perf inject") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write(
        "step.js",
        std::string(9, '\n') +
            "exports.step = function step(x, i) {\n  return (x * 31 + i) % 1000003; // @hot\n};\n");
    checkout.write("app.js",
                   "const {step} = require('./step.js');\nfunction mix(n) {\n  let x = 1;\n"
                   "  for (let i = 0; i < n; i++)\n    x = step(x, i);\n  return x;\n}\n"
                   "for (let round = 0; round < 1000; round++) mix(100000);\n\n\n// @comment\n");
    // Otherwise, on a busy machine, V8 may write no unoptimised code, which alone tells a position's script.
    checkout.shell(
        "perf record --no-buildid-cache -k mono -o perf.data "
        "node --no-baseline-batch-compilation --perf-prof app.js && "
        "HOME=$PWD perf inject --jit -i perf.data -o injected.data");
    const int64_t hot = checkout.shown("step.js").at("hot");
    CHECK(hot > checkout.ask({"report"})["selected"]["samples"].get<int64_t>() / 3);
    CHECK(checkout.shown("step.js", {"--profile", "injected.data"}).at("hot") == hot);
    for (const char* profile : {"perf.data", "injected.data"})
      CHECK(!checkout.shown("app.js", {"--profile", profile}).contains("comment"));
    checkout.shell("rm jit-*.dump");
    CHECK(!checkout.shown("app.js", {"--profile", "injected.data"}).contains("comment"));
  }
}

TEST_CASE("heaptrack's own file has the leak on its line, and heaptrack_print's total") {
  const Scratch home;
  const Checkout checkout(home);
  recordAllocations(checkout, "99", "perf.data");
  CHECK(checkout.shown("app.c") == Checkout::Counts{{"churn", 500}, {"leak", 7}});
  CHECK(checkout.shown("app.c", {"--event", "leaked"}) == Checkout::Counts{{"leak", 7}});
  CHECK(says(checkout.heatline({"report", "--event", "leaked"}).out, "693 B"));
  checkout.shell(
      "cp perf.data heap.$(zstd -tq perf.data && echo zst || echo gz) && heaptrack_print heap.* | "
      "grep 'calls to allocation functions: " +
      checkout.ask({"report"})["selected"]["samples"].dump() + " '");
}

TEST_CASE("a small rise of an exact count fails a build, also against an export") {
  const Scratch home;
  const Checkout checkout(home);
  recordAllocations(checkout, "100", "old");
  for (const char* name : {"old.pprof", "old.folded"})
    checkout.heatline({"export", "old", "--event", "leaked", "-o", name});
  recordAllocations(checkout, "107", "new");
  for (const char* baseline : {"old.pprof", "old.folded"})
    for (const auto& [limit, status] : {std::pair{"5", 3}, {"8", 0}}) {
      const Outcome outcome = checkout.heatline(
          {"report", "new", "--event", "leaked", "--baseline", baseline, "--fail-above", limit});
      CHECK_MESSAGE(outcome.status == status, outcome.error);
      CHECK(says(outcome.error, "app.c:5") == (status == 3));
    }
}

}  // namespace heatline::test
