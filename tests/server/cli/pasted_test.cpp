// What people paste, and the names that they type.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/server/cli/disassembled.h"

namespace heatline::test {
namespace {

const std::string crashingProgram = R"(volatile int sink;
__attribute__((noinline)) int load(int* where) {
  return *where; // @fault
}
static inline int twice(int* where) {
  int value = load(where); // @call
  sink = 5; // @after
  return value;
}
int main(int count, char** words) {
  return twice((int*)words[count]) + 1; // @inlines
}
)";

/// The markers of the frames that a text resolves to.
std::string markersAt(const Checkout& checkout, const std::string& text) {
  const Strings source = linesIn(contentOf(checkout.root / "app.c"));
  std::string markers;
  for (const Json answer = Json::parse(checkout.heatline({"resolve", "--json", "--", text}).out);
       const Json& frame : answer["frames"])
    markers += (markers.empty() ? "" : " ") + markerOf(source.at(frame.value("line", 1) - 1));
  return markers;
}

/// The markers of the lines of `file` that `probes` lists for a function.
std::string probedMarkers(const Checkout& checkout, const std::string& file, const std::string& function) {
  const Strings source = linesIn(contentOf(checkout.root / file));
  std::string markers;
  for (const Json answer = checkout.ask({"probes", function, "--binary", "app"});
       const Json& line : answer["lines"])
    if (const std::string marker = markerOf(source.at(line["line"].get<size_t>() - 1)); !marker.empty())
      markers += fmt::format("{}{}", markers.empty() ? "" : " ", marker);
  return markers;
}

/// Records the one line, and returns the function that has its samples.
Json functionAt(const Checkout& checkout, const std::string& place) {
  checkout.record({{{place}}});
  return checkout.ask({"report"})["functions"].at(0);
}

}  // namespace

TEST_SUITE("x86-64") {
  TEST_CASE("lines of the kernel, gdb, glibc and perf resolve from the workspace's binary") {
    const Scratch home;
    const Disassembled app(home, crashingProgram, "cc");
    app.shell("cc -O2 -gdwarf-4 -fPIE -pie app.c -o app");
    constexpr uint64_t bias = 0x5555'5555'4000;
    const PerfMap map = Binutils(app.root / "app").mapping(bias);
    const uint64_t fault = app.entryOf("load"), back = app.after("main", "<load>");
    const auto lineOf = [](const char* marker) { return markedLine(crashingProgram, marker); };

    const std::string mapping = fmt::format("{:x}+{:x}]", map.start, map.size);
    const std::string segfault =
        fmt::format("[ 9.5] app[7]: segfault at 0 ip {:016x} sp 7ffc error 4 in app[", bias + fault);
    CHECK(markersAt(app, segfault + mapping) == "fault");
    CHECK(markersAt(app, fmt::format("{}{:x},{} likely on CPU 0 (core 0, socket 0)", segfault, fault,
                                     mapping)) == "fault");
    CHECK(markersAt(app, fmt::format("traps: app[7] trap int3 ip:{:x} sp:7ffc error:0 in app[{}",
                                     bias + fault, mapping)) == "fault");
    CHECK(markersAt(app, fmt::format("{}{:x}+7000]", segfault, map.start)) == "");

    const auto gdb = [&](uint64_t address, const char* marker) {
      return markersAt(app,
                       fmt::format("#1  {:#018x} in twice (where=0x0) at app.c:{}", address, lineOf(marker)));
    };
    CHECK(gdb(bias + back, "call") == "call inlines");
    CHECK(gdb(bias + back, "fault") == "");
    CHECK(markersAt(app, fmt::format("    #1 {:#x} in twice {}:{}:15", bias + back - 1,
                                     (app.root / "app.c").string(), lineOf("call"))) == "call inlines");
    CHECK(markersAt(app, fmt::format(
                             "==1==ERROR: AddressSanitizer: SEGV on unknown address 0x8 (pc {:#x} bp 0x1 T0)",
                             fault)) == "fault");
    CHECK(markersAt(app, fmt::format("#2  main (count=1, words=0x7ffc) at app.c:{}", lineOf("inlines"))) ==
          "inlines");
    CHECK(markersAt(app, fmt::format("./app(+{:#x})[{:#x}]", back, bias + back)) == "call inlines");
    CHECK(markersAt(app, fmt::format("  {:x} twice+{:#x} (inlined)", back - 1,
                                     back - 1 - app.entryOf("main"))) == "call inlines");
  }

  TEST_CASE("a library's function is found by its aliases, and an implementation by its ifunc") {
    const Scratch home;
    const Checkout checkout(home);
    checkout.write("app.c", R"(int __own_take(int n) { return n * 3; } // @take
int take(int n) __attribute__((alias("__own_take")));
static int __copy_avx2(int n) { return n * 5; } // @copy
static void* choose(void) { return __copy_avx2; } // @choose
int copy(int n) __attribute__((ifunc("choose")));
)");
    checkout.shell("cc -gdwarf-4 -shared -fPIC app.c -o app");
    checkout.record({{{"app.c:take"}, 3}, {{"app.c:copy"}, 5}});
    CHECK(checkout.ask({"report", "--through", "take"})["selected"]["samples"] == 3);
    CHECK(checkout.ask({"report", "--through", "copy"})["selected"]["samples"] == 5);
    CHECK(probedMarkers(checkout, "app.c", "take") == "take");
    CHECK(probedMarkers(checkout, "app.c", "copy") == "copy");
  }

  TEST_CASE("no probe is listed in code that gold discarded") {
    const Scratch home;
    const Checkout checkout(home);
    std::string text = "volatile long d;\nint main(int c, char** v) { // @main\n";
    for (int line = 0; line < 60; ++line) text += fmt::format("  d += c ^ {};\n", line);
    text += "}\n";
    for (int dead = 0; dead < 200; ++dead)
      text += fmt::format("void dead{0}(int n) {{ d += n * {0}; }}\n", dead);
    checkout.write("app.c", text);
    checkout.shell("cc -O2 -g -fuse-ld=gold -Wl,--gc-sections app.c -o app; ! nm app | grep ' dead'");
    CHECK(checkout.heatline({"probes", "dead*", "--binary", "app"}).status == 1);
    CHECK(probedMarkers(checkout, "app.c", "main") == "main");
  }
}

TEST_CASE("the bodies of an OpenMP region and a coroutine belong to their functions") {
  const Scratch home;
  const Checkout checkout(home);
  const std::string text = R"(#include <coroutine>
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
volatile long sink;
namespace work {
void sum(long n) { // @sum
#pragma omp parallel for
  for (long i = 0; i < n; i++)
    sink = i * 7; // @region
}
Task crunch(long n) { // @crunch
  co_await std::suspend_always();
  sink = n * 9; // @resumed
}
}
)";
  checkout.write("app.cpp", text);
  checkout.shell("g++ -std=c++20 -gdwarf-4 -fopenmp -shared -fPIC app.cpp -o app");
  for (const auto& [name, body] :
       {std::pair<std::string, std::string>("sum", "region"), {"crunch", "resumed"}}) {
    const Json function = functionAt(checkout, "app.cpp:" + body);
    CHECK(function["name"] == "work::" + name);
    CHECK(function.value("line", 0) == markedLine(text, name));
    CHECK(checkout.shown("app.cpp") == Checkout::Counts{{body, 1}});
    CHECK(probedMarkers(checkout, "app.cpp", name) == fmt::format("{} {}", name, body));
  }
}

TEST_CASE("the body of an async function has its name" * doctest::test_suite("rust")) {
  const Scratch home;
  const Checkout checkout(home);
  checkout.write("app.rs", R"(pub async fn crunch(n: u64) -> u64 {
    n ^ 7 // @body
}
#[no_mangle]
pub fn boxed() -> Box<dyn std::future::Future<Output = u64>> { Box::new(crunch(1)) }
)");
  checkout.shell("rustc --edition 2021 -g --crate-type=cdylib app.rs -o app");
  CHECK(probedMarkers(checkout, "app.rs", "crunch") == "body");
}

TEST_CASE("a probe command for hundreds of sites stays within each tool's limit") {
  const Scratch home;
  const Checkout checkout(home);
  std::string text = "volatile long s;\nstatic inline void add(long x) {\n  s += x;\n}\n";
  for (int caller = 0; caller < 300; ++caller)
    text += fmt::format("void f{0}(long x) {{ add(x + {0}); }}\n", caller);
  checkout.write("app.c", text);
  checkout.shell("cc -O2 -g -shared -fPIC app.c -o app");
  const Json line = checkout.ask({"probes", "app.c:3", "--binary", "app"})["lines"].at(0);
  size_t probes = 0;
  for (const std::string& count : linesIn(outputOf(
           {"sh", "-c",
            "perf() { echo $((($# - 3) / 2)); }; " + line["commands"][0]["text"].get<std::string>()}))) {
    CHECK(std::stoul(count) < 128);
    probes += std::stoul(count);
  }
  CHECK(probes == line["sites"].size());
  const std::string tracefs = line["commands"][2]["text"];
  CHECK(linesIn(outputOf({"sh", "-c", tracefs.substr(0, tracefs.find(">>"))})).size() == probes);
}

}  // namespace heatline::test
