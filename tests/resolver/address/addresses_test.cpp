#include <fmt/core.h>

#include <random>

#include "resolver/address/pasted_address.h"
#include "resolver/support/error.h"
#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

/// "NUMBER NAME+OFFSET (OBJECT)", with the parts that there are.
std::string partsOf(const std::string& text) {
  const PastedAddress pasted = parsePastedAddress(text);
  std::string parts = pasted.number ? hex(*pasted.number) : "-";
  if (!pasted.name.empty()) parts += " " + pasted.name;
  if (pasted.offset) parts += "+" + hex(pasted.symbolOffset);
  return pasted.object.empty() ? parts : parts + " (" + pasted.object + ")";
}

uint64_t leafInOuter(const fs::path& binary) {
  return spot(binary, "leaf") - Binutils(binary).symbols().at("outer");
}

}  // namespace

TEST_CASE("addresses: what tools print") {
  for (const auto& [text, parts] : std::vector<std::pair<std::string, std::string>>{
           {"0x1a2b", "0x1a2b"},
           {"\xef\xbb\xbf 0x1a2b\r\n", "0x1a2b"},
           {"face", "0xface face"},
           {"main", "- main"},
           {"main + 0x1a", "- main+0x1a"},
           {"main+26", "- main+0x1a"},
           {"libstdc++.so.6+0x1234", "- libstdc++.so.6+0x1234"},
           {"demo::Box<std::pair<int, int> >::fill(int, long) const+0x8",
            "- demo::Box<std::pair<int, int> >::fill(int, long) const+0x8"},
           {"(anonymous namespace)::Box::operator()+0x8", "- (anonymous namespace)::Box::operator()+0x8"},
           {"Box::operator<<+0x8", "- Box::operator<<+0x8"},
           {"operator new+0x8", "- operator new+0x8"},
           {"<a::Square as a::Area>::area+0x8", "- <a::Square as a::Area>::area+0x8"},
           {"example.org/a.(*Square).Area+0x8", "- example.org/a.(*Square).Area+0x8"},
           // perf script
           {"app 12 [001] 5.5: 250000 cpu-clock:u:  55d0c1 main+0x11 (/my bin/app)",
            "0x55d0c1 main+0x11 (/my bin/app)"},
           {"app 12 5.5: 250000 cycles: ffffffff8100 idle ([kernel.kallsyms])",
            "0xffffffff8100 ([kernel.kallsyms])"},
           {"\t  11a0 main+0x11 (/bin/app (deleted))", "0x11a0 main+0x11 (/bin/app)"},
           {"\t  11a0 leaf+0x11 (inlined)", "0x11a0 leaf+0x11"},
           {"\t  7f12 [unknown] ([unknown])", "0x7f12"},
           // Sanitizers
           {"    #3 0x55d0c1 in main /src/c++/a.c:12:3", "0x55d0c1"},
           {"    #0 0x55d0c1 in f(int) (/bin/app+0x10c1) (BuildId: 1f2e)", "0x55d0c1 /bin/app+0x10c1"},
           {"    #0 work /src/a.c:12 (app+0x10c1)", "- app+0x10c1"},
           // The kernel
           {"[  1.5] RIP: 0010:zram_read.isra.0+0x1a/0x40 [zram]", "- zram_read.isra.0+0x1a (zram)"},
           {"Jan  1 10:00:00 host kernel:  ? idle+0x1a/0x40", "- idle+0x1a"},
           {"[  1.5] pc : idle+0x1a/0x40 [zram 1f2e]", "- idle+0x1a (zram)"},
           {" [<ffffffff8100>] idle+0x1a/0x40", "0xffffffff8100 idle+0x1a"},
           {"RIP: 0010:0xffffffffc010", "0xffffffffc010"},
           // gdb, glibc and HotSpot
           {"#1  0x0000555555555189 in work (p=0x7ffc) at a.c:12", "0x555555555189"},
           {"#1  0x0000555555555189 in work (n=1)", "0x555555555189"},
           {"=> 0x555555555189 <main+26>:\tnop", "0x555555555189 main+0x1a"},
           {"./app(main+0x1a)[0x55d0c1]", "- main+0x1a (./app)"},
           {"./app(+0x10c1) [0x55d0c1]", "- ./app+0x10c1"},
           {"C  [libfoo.so+0x10c1]", "- libfoo.so+0x10c1"},
           {"#  SIGSEGV at pc=0x7f10c1, pid=12", "0x7f10c1"}}) {
    CAPTURE(text);
    CHECK(partsOf(text) == parts);
  }
  for (const char* text : {"#1  0x0000555555555189 in work () at a.c:12", "./app(main+0x1a)[0x55d0c1]",
                           "[  1.5]  ? idle+0x1a/0x40", " idle+0x1a/0x40"})
    CHECK_MESSAGE(parsePastedAddress(text).isReturnAddress, text);
  for (const char* text :
       {"#0  0x0000555555555189 in work () at a.c:12", "    #3 0x55d0c1 in f(int) (/bin/app+0x10c1)",
        "RIP: 0010:idle+0x1a/0x40", "[  1.5] pc : idle+0x1a/0x40", "idle+0x1a/0x40"})
    CHECK_FALSE_MESSAGE(parsePastedAddress(text).isReturnAddress, text);
  CHECK(partsOf("  116f <a::B as c::D>::run+0x1f (/bin/app)") ==
        "0x116f <a::B as c::D>::run+0x1f (/bin/app)");
  CHECK(parsePastedAddress("app+26").offset == 0x26);
  CHECK(parsePastedAddress("(app+0x1) (BuildId: 1F2e)").buildId.hex() == "1f2e");
  for (const char* text : {"", " \t", "no address here", "0x10000000000000000"})
    CHECK_THROWS_AS(parsePastedAddress(text), Error);
}

TEST_CASE("addresses: seeded lines give their parts back, and their scraps do no harm") {
  std::mt19937_64 random(7);
  const auto oneOf = [&](const Words& words) { return words[random() % words.size()]; };
  for (int round = 0; round < 2000; ++round) {
    const uint64_t number = random() >> random() % 64, offset = random() % 0x10000;
    const std::string name = oneOf({"", "ns::", "Box<a, b>::"}) +
                             oneOf({"add", "f.cold", "g(int, char*)", "operator+", "operator>"});
    const std::string path = oneOf({"/bin/app", "/lib/libc++.so.1", "/a+b/c-d"});
    const std::string whole = fmt::format("{:#x} {}+{:#x} ({})", number, name, offset, path);
    const auto [line, parts] = std::array<std::pair<std::string, std::string>, 4>{{
        {fmt::format("{:16x} {}+{:#x} ({})", number, name, offset, path), whole},
        {fmt::format("bad 1 [000] 2.5: 3 cycles: {:x} {}+{:#x} ({})", number, name, offset, path), whole},
        {fmt::format("#7 {:#x} in {} ({}+{:#x})", number, name, path, offset),
         fmt::format("{:#x} {}+{:#x}", number, path, offset)},
        {fmt::format("[ 2.5]  {}+{:#x}/0x10000 [mod]", name, offset),
         fmt::format("- {}+{:#x} (mod)", name, offset)},
    }}[random() % 4];
    const std::string text = line;
    CAPTURE(text);
    REQUIRE(partsOf(text) == parts);

    std::string scrap = text.substr(random() % text.size(), random() % text.size());
    for (int changes = 0; changes < 3; ++changes)
      scrap.insert(random() % (scrap.size() + 1), oneOf({"(", ")", "<", ">", " [", "]", "+", "+1", " ", "\t",
                                                         " const", "0x", "(BuildId:", " (deleted))"}));
    CAPTURE(scrap);
    try {
      const PastedAddress pasted = parsePastedAddress(scrap);
      REQUIRE((pasted.number || !pasted.name.empty()));
      REQUIRE((holds(scrap, pasted.name) && holds(scrap, pasted.object)));
    } catch (const Error& error) {
      REQUIRE(holds(error.what(), "there is no address"));
    }
  }
}

TEST_CASE("addresses: every form gives the inline chain and the samples") {
  const Workbench bench;
  for (const char* name : {"gcc", "gcc-dwarf4"}) {
    const fs::path app = bench.copy(fixture(name), "bin/app");
    bench.record(leafSamples(app, app));
    const uint64_t address = spot(app, "leaf"), runtime = loadBias + address, offset = leafInOuter(app);
    const SectionHeader text = sectionOf(app, ".text");
    const Words forms{hex(address),
                      hex(address).substr(2),
                      hex(runtime),
                      hex(runtime).substr(2),
                      "outer+" + hex(offset),
                      fmt::format("outer+{}", offset),
                      "app+" + hex(address),
                      fmt::format("app 100 [001] 1.5: 1000 cpu-clock: {:x} outer+{:#x} ({})", runtime, offset,
                                  app.string()),
                      fmt::format("\t{:x} outer ({})", address - text.address + text.offset, app.string()),
                      fmt::format("#0 0x7f0000{:06x} in outer ({}+{:#x}) (BuildId: {})", address,
                                  app.string(), address, Binutils(app).buildId())};
    for (auto form = forms.begin(); const Answer& answer : bench.resolveAll(forms)) {
      CAPTURE(*form);
      ++form;
      CHECK(answer.chain == leafChain);
      CHECK(answer.address == hex(address));
      CHECK(answer.samples == 3);
    }
  }
}

TEST_CASE("addresses: every candidate is given") {
  const Workbench bench;
  const fs::path app = fixture("gcc"), library = fixture("gcc-names");
  const uint64_t runtime = loadBias + spot(app, "leaf");
  PerfMap other = Binutils(library).mapping(runtime - spot(library, "unnamed"));
  other.pid = 200;
  bench.record(leafSamples(app, app).map(other).sample({.ip = runtime, .pid = 200}));

  const std::vector<Answer> processes = bench.resolve(hex(runtime)).candidates;
  REQUIRE(processes.size() == 2);
  CHECK(processes[0].chain == leafChain);
  CHECK(processes[0].pids == std::vector{testPid});
  CHECK(processes[1].chain.ends_with("unnamed @unnamed"));
  CHECK(processes[1].pids == std::vector{200});
  CHECK(bench.resolve(fmt::format("{:x} [unknown] ({})", runtime, library.string())).chain ==
        processes[1].chain);

  CHECK(bench.resolve("hidden").candidates.size() == 2);
  const Answer told =
      bench.resolve(fmt::format("{:x} hidden+0x0 ({})", loadBias + spot(app, "namesake"), app.string()));
  CHECK(told.chain == "hidden @namesake");
  CHECK(told.candidates.empty());
  CHECK(bench.resolve("Box<long>::fill+0x0").chain.ends_with("demo::Box<long>::fill @fill"));
}

TEST_CASE("addresses: never in another build or another binary") {
  const Workbench bench;
  const fs::path built = fixture("gcc"), app = bench.copy(fixture("gcc-rebuilt"), "work/app");
  const uint64_t address = spot(built, "leaf");
  const std::string report = fmt::format("#0 0x55{:08x} ({}+{:#x})", address, app.string(), address);
  const std::string withId = report + " (BuildId: " + Binutils(built).buildId() + ")";

  SUBCASE("a sanitizer's build id is checked, and sought") {
    CHECK(bench.resolve(withId).reason == "build-id-mismatch");
    CHECK(bench.resolve(withId, {"--binary", app}).reason == "build-id-mismatch");
    bench.copy(built, "work/old/app");
    CHECK(bench.resolve(withId).chain == leafChain);
  }
  SUBCASE("the profile's build counts") {
    bench.record(leafSamples(built, app));
    for (const Answer& answer : bench.resolveAll(
             {report, "app+" + hex(address), "./app+" + hex(address), hex(loadBias + address)})) {
      CHECK(answer.chain == "");
      CHECK(answer.reason == "build-id-mismatch");
    }
  }
  SUBCASE("a number of another program's run") {
    bench.record(leafSamples(built, built));
    for (const Answer& answer :
         bench.resolveAll({fmt::format("#0 {:#x} (/gone/other+{:#x})", loadBias + address, address),
                           fmt::format("{:x} work+0x1 (/gone/other)", loadBias + address)})) {
      CHECK(answer.chain == "");
      CHECK(answer.reason == "unmapped");
    }
  }
}

TEST_CASE("addresses: answers stay in step with a bad line, and the status says if there was none") {
  const Workbench bench;
  const Words options{"--binary", fixture("gcc")};
  const auto answers = bench.resolveAll(
      {"no address here", "outer+0x100000", "0x1", "outer+" + hex(leafInOuter(fixture("gcc")))}, options);
  CHECK(holds(answers[0].message, "there is no address"));
  CHECK(holds(answers[1].message, "no symbol or binary called outer holds code at +0x100000"));
  CHECK(answers[2].reason == "unmapped");
  CHECK(answers[3].chain == leafChain);
  const Outcome nowhere = bench.heatline({"resolve", "0x1000"});
  CHECK(nowhere.status == 1);
  CHECK(holds(nowhere.error, "name a binary or a profile"));
}

}  // namespace heatline::test::resolving
