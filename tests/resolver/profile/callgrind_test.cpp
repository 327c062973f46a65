#include <random>

#include "tests/resolver/profile/views.h"

namespace heatline::views {
namespace {

const std::string callgrindText = R"(# callgrind format
version: 1
positions: line
events: Ir Dr

fl=(1) a.c
fn=(1) main
16 20 2
+1 5
cfi=(2) b.c
cfn=(2) run
calls=3 50
* 400 40
-1 1

fl=(2)
fn=(2)
51 300 40
fi=(3) mix.h
7 100

totals: 426 42
)";

}  // namespace

TEST_CASE("callgrind: names and positions are expanded, and a call's cost is not the caller's own") {
  const Profile profile = readBytes(callgrindText);
  CHECK(eventsOf(profile) == "Ir/count Dr/count");
  CHECK(stacksOf(profile) ==
        "main a.c:16 = 21/21\nmain a.c:17 = 5/5\nrun b.c:51 = 300/300\nrun mix.h:7 = 100/100\n");
  CHECK(stacksOf(profile, 1) == "main a.c:16 = 2/2\nrun b.c:51 = 40/40\n");
  REQUIRE(profile.calls.size() == 2);
  CHECK(profile.calls[0].count.weight == 400);
  CHECK(profile.problems.empty());
  CHECK_MESSAGE(profile.executions.empty(), "runs need addresses");
}

TEST_CASE("callgrind: a file reads the same however it was saved") {
  std::string windows = "\xef\xbb\xbf", wide = "\xff\xfe";
  for (const char letter : callgrindText) {
    windows += letter == '\n' ? " \r\n" : std::string(1, letter);
    wide += {letter, '\0'};
  }
  for (const std::string& text : {windows, wide})
    CHECK(stacksOf(readBytes(text)) == stacksOf(readBytes(callgrindText)));
}

TEST_CASE("callgrind: a file that is cut short or damaged says so") {
  for (size_t size = callgrindText.find("fl="); size < callgrindText.find("totals:"); ++size)
    CHECK(!readBytes(callgrindText.substr(0, size)).problems.empty());
  std::string damaged = callgrindText;
  damaged.replace(damaged.find("51 300"), 6, "51 3x0");
  CHECK(readBytes(damaged).problems.at(0).reason == Reason::Damaged);
}

TEST_CASE("callgrind: relative positions give what absolute ones give") {
  std::mt19937 random(20);
  std::string absolute = "positions: instr line\nevents: Ir\nob=/bin/app\nfn=run\n", relative = absolute;
  for (int64_t row = 0, address = 0; row < 500; ++row) {
    const int64_t next = 0x1000 + static_cast<int64_t>(random() % 40),
                  cost = 1 + static_cast<int64_t>(random() % 99);
    absolute += fmt::format("{:#x} 3 {}\n", next, cost);
    relative += fmt::format("{} 3 {}\n", next == address ? "*" : fmt::format("{:+}", next - address), cost);
    address = next;
  }
  CHECK(stacksOf(readBytes(relative)) == stacksOf(readBytes(absolute)));
  CHECK(!readBytes(relative).executions.empty());
}

}  // namespace heatline::views
