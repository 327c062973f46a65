#include <fmt/core.h>

#include "resolver/support/files.h"
#include "tests/resolver/workbench.h"
#include "tests/support/binutils.h"
#include "tests/support/json.h"
#include "tests/support/markers.h"
#include "tests/support/programs.h"

namespace heatline::test::resolving {
namespace {

/// Every instruction of `binary` has the chain that addr2line finds in `original`.
void checkAgainstAddr2line(const Workbench& bench, const fs::path& binary, const fs::path& original) {
  Binutils oracle(original);
  Words addresses;
  for (const auto& [address, chain] : oracle.chains()) addresses.push_back(hex(address));
  REQUIRE(addresses.size() > 30);
  const std::vector<Answer> answers = bench.resolveAll(addresses, {"--binary", binary});
  for (auto answer = answers.begin(); const auto& [address, chain] : oracle.chains()) {
    CAPTURE(answer->address);
    CAPTURE(answer->chain);
    CHECK((answer++)->places == chain);
  }
}

void checkChainProgram(const std::string& name) {
  CAPTURE(name);
  const Workbench bench;
  const fs::path binary = fixture(name);
  const uint64_t leaf = spot(binary, "leaf"), cold = spot(binary, "cold");
  const Report report =
      bench.report(processOf(binary, binary).sample({loadBias + leaf}, 3).sample({loadBias + cold}));
  CHECK(report.total == "@cold=1 @leaf=3 @middle=3 @outer=3");
  CHECK(report.self == "@cold=1 @leaf=3");
  CHECK(report.problems == "");
  const auto answers = bench.resolveAll({hex(leaf), hex(cold)}, {"--binary", binary});
  CHECK(answers[0].chain == leafChain);
  CHECK(answers[1].chain == "outer @cold");
}

void checkDiscarded(const fs::path& binary) {
  REQUIRE(!Binutils(binary).symbols().contains("discarded"));
  const uint64_t start = spot(binary, "live"), end = spot(binary, "end");
  REQUIRE(end < 1024 + 512 * 12);
  Words addresses;
  for (uint64_t address = end - 64; address < end; ++address) addresses.push_back(hex(address));
  const Workbench bench;
  for (const Answer& answer : bench.resolveAll(addresses, {"--binary", binary}))
    CHECK(answer.chain == "main @long");
  CHECK(bench.resolve(hex(start), {"--binary", binary}).chain == "main @live");
  CHECK(bench.resolve("_start+0x4", {"--binary", binary}).chain == "_start");
}

void checkCppNames(const fs::path& binary) {
  const Workbench bench;
  CHECK(bench.chainAt("operator", binary) ==
        "demo::Box<long>::operator+= @operator < demo::Box<long>::fill @fill");
  CHECK(bench.chainAt("unnamed", binary) == "demo::(anonymous namespace)::unnamed @unnamed");
  // Compilers disagree on what a closure is called, and on whether its scope has parameters.
  for (const auto& [name, ending] :
       {std::pair("local", "::Local::method @local"), {"lambda", "::operator() @lambda"}}) {
    const std::string chain = bench.chainAt(name, binary);
    CAPTURE(chain);
    CHECK(chain.starts_with("demo::nest"));
    CHECK(chain.ends_with(ending));
  }
}

/// The chains of a function's instructions, one to a line.
std::string chainsIn(const fs::path& binary, const std::string& symbol, const fs::path& original = {}) {
  std::string chains = "\n";
  for (const Answer& answer : Workbench().resolveAll(
           addressesIn(original.empty() ? binary : original, symbol), {"--binary", binary}))
    if (!holds(chains, "\n" + answer.chain + "\n")) chains += answer.chain + "\n";
  return chains;
}

/// Makes `app` and a twin share the dwz file `common.debug`.
fs::path sharedThroughDwz(const Workbench& bench, const Words& options = {}) {
  fs::path app = bench.copy(fixture("gcc"), "bin/app");
  Words command{"dwz", "-m", bench / "bin/common.debug", "-r", app, bench.copy(app, "bin/twin")};
  command.insert(command.end(), options.begin(), options.end());
  outputOf(command);
  return app;
}

}  // namespace

TEST_CASE("dwarf: gcc's versions 2 to 5, with and without PIE") {
  for (const char* name : {"gcc", "gcc-dwarf3", "gcc-dwarf4", "gcc-dwarf64"}) checkChainProgram(name);
  const Workbench bench;
  for (const char* name : {"gcc", "gcc-dwarf4", "gcc-rebuilt"})
    checkAgainstAddr2line(bench, fixture(name), fixture(name));
}

TEST_CASE("dwarf: version 2 has no ranges, so a unit is found by its rows") {
  const Workbench bench;
  CHECK(bench.chainAt("plain", fixture("gcc-dwarf2")) == "outer @plain");
  // Nor can it say where an inlined call was.
  CHECK(holds(chainsIn(fixture("gcc-dwarf2"), " shared"), "\nleaf @leaf < shared\n"));
}

TEST_CASE("dwarf: link-time optimisation inlines across units") {
  checkChainProgram("gcc-lto");
  CHECK(Workbench().chainAt("elsewhere", fixture("gcc-lto")) == "elsewhere @elsewhere < main @main");
}

TEST_CASE("dwarf: compressed sections, and no .debug_aranges") {
  const Workbench bench;
  for (const char* option : {"--compress-debug-sections=zlib-gabi", "--compress-debug-sections=zlib-gnu",
                             "--compress-debug-sections=zstd", "--remove-section=.debug_aranges"}) {
    CAPTURE(option);
    const fs::path changed = bench.objcopy({option}, fixture("gcc"), "app");
    REQUIRE(fs::file_size(changed) < fs::file_size(fixture("gcc")));
    checkAgainstAddr2line(bench, changed, fixture("gcc"));
  }
}

TEST_CASE("dwarf: code that .debug_aranges does not list is found by its unit's own ranges") {
  const Workbench bench;
  bench.objcopy({"--dump-section", ".debug_aranges=" + (bench / "aranges").native()}, fixture("gcc"), "app");
  std::string aranges = readWholeFile(bench / "aranges", SIZE_MAX).value_or("");
  const size_t firstSet = 4 + static_cast<uint8_t>(aranges.at(0));
  REQUIRE(firstSet < aranges.size());
  SUBCASE("the first is missing") { aranges.erase(0, firstSet); }
  SUBCASE("the first lacks a range") { aranges.replace(16, 16, 16, '\0'); }
  SUBCASE("the last is cut short") { aranges.resize(aranges.size() - 20); }
  SUBCASE("of an unknown version") { aranges[4] = 9; }
  const std::string update = ".debug_aranges=" + bench.write("aranges", aranges).native();
  checkAgainstAddr2line(bench, bench.objcopy({"--update-section", update}, fixture("gcc"), "app"),
                        fixture("gcc"));
}

TEST_CASE("dwarf: a function that LLVM leaves out of .debug_aranges does not get a discarded copy's lines") {
  const Workbench bench;
  Words link{"cc", "-shared", "-nostdlib", "-fuse-ld=bfd", "-o", bench / "whole.so"};
  for (const auto& [name, line] : {std::pair("kept", 10), {"discarded", 20}})
    link.push_back(bench.write(fmt::format("{}.s", name), fmt::format(R"(.file 1 "{}.c"
.section .text.shared,"axG",%progbits,shared,comdat
.weak shared
.type shared,%function
shared:
.loc 1 {}
nop
.size shared,.-shared
.ident "clang version 14"
)",
                                                                      name, line)));
  outputOf(link);
  // The kept copy has the first range of the first set.
  const size_t firstRange = sectionOf(bench / "whole.so", ".debug_aranges").offset + 16;
  const fs::path library =
      bench.write("lib.so", contentOf(bench / "whole.so").replace(firstRange, 16, 16, '\0'));
  CHECK(bench.resolve("shared+0x0", {"--binary", library}).places == Words{"kept.c:10"});
}

TEST_CASE("dwarf: split units are read from their .dwo files") {
  checkChainProgram("gcc-split4");
  checkChainProgram("gcc-split5");
}

TEST_CASE("dwarf: without its .dwo file a unit keeps its lines") {
  const Workbench bench;
  const fs::path app = bench.copy(fixture("gcc-split5"), "bin/app");
  SUBCASE("none") {}
  SUBCASE("of another build") { bench.copy(fixture("gcc-split5-other.dwo"), "bin/gcc-split5-chain.dwo"); }
  SUBCASE("a FIFO") { outputOf({"mkfifo", bench / "bin/gcc-split5-chain.dwo"}); }
  const Report report = bench.report(leafSamples(app, app));
  CHECK(report.total == "@leaf=3");
  CHECK(report.problems == "dwo-missing");
  CHECK(holds(report.messages.at("dwo-missing"), "gcc-split5-chain.dwo"));
}

TEST_CASE("dwarf: split units are read from a .dwp file") {
  const Workbench bench;
  const fs::path app = bench.copy(fixture("gcc-split4"), "bin/app");
  outputOf(
      {"dwp", "-o", bench / "bin/app.dwp", fixture("gcc-split4-chain.dwo"), fixture("gcc-split4-other.dwo")});
  checkChainProgram(app);
}

TEST_CASE("dwarf: the rows of a discarded function do not cover live code") {
  checkDiscarded(fixture("gcc-discarded"));
}

TEST_CASE("dwarf: gcc's bodies in namespaces, classes and functions") { checkCppNames(fixture("gcc-names")); }

TEST_CASE("dwarf: one thread and four give the same report") {
  const Workbench bench;
  PerfWriter recording;
  uint64_t bias = loadBias;
  for (const char* name : {"gcc", "gcc-dwarf4", "gcc-lto", "gcc-split5", "gcc-names"}) {
    Binutils binary(fixture(name));
    recording.map(binary.mapping(bias += 1 << 24)).buildId(binary.path(), binary.buildId());
    const SectionHeader text = sectionOf(binary.path(), ".text");
    for (uint64_t offset = 0; offset < text.size; ++offset) recording.sample({bias + text.address + offset});
  }
  const Report alone = bench.report(recording, {"--threads=1"});
  CHECK(holds(alone.self, "@operator="));
  for (int round = 0; round < 3; ++round) CHECK(bench.report({"--threads=4"}).json == alone.json);
}

TEST_SUITE("clang") {
  TEST_CASE("dwarf: clang and lld") {
    for (const char* name :
         {"clang", "clang-dwarf2", "clang-dwarf4", "clang-lto", "clang-split", "clang-lines-only"})
      checkChainProgram(name);
    CHECK(Workbench().chainAt("elsewhere", fixture("clang-lto")) == "elsewhere @elsewhere < main @main");
    checkDiscarded(fixture("clang-discarded"));
    checkCppNames(fixture("clang-names"));
  }

  TEST_CASE("dwarf: split units in object files and packages, and addresses with addends") {
    const Workbench bench;
    const std::string addends = " -mllvm -minimize-addr-in-v5=Form",
                      package = "llvm-dwp-19 *.dwo -o app.dwp; rm *.dwo";
    for (const auto& [flags, then] :
         std::vector<std::pair<std::string, std::string>>{{"-gsplit-dwarf=single", "true"},
                                                          {"-gsplit-dwarf=single -gdwarf-4 -gz", "true"},
                                                          {"-gsplit-dwarf", package},
                                                          {addends, "true"},
                                                          {"-gsplit-dwarf" + addends, "true"},
                                                          {"-gsplit-dwarf" + addends, package}}) {
      CAPTURE(flags);
      outputOf(
          {"sh", "-ec",
           fmt::format(R"(rm -f *; clang-19 -O2 -g {} -c "$0" "$1"; clang-19 -Wl,--build-id *.o -o app; {})",
                       flags, then),
           fixtureSource("chain.c"), fixtureSource("other.c")},
          {bench / "work"});
      checkChainProgram(bench / "work/app");
    }
  }

  TEST_CASE("dwarf: a folded function has the name and the line of one original") {
    const fs::path binary = fixture("clang-folded");
    REQUIRE(spot(binary, "first") == spot(binary, "second"));
    CHECK(Workbench().chainAt("second", binary) == "first @first");
  }
}

TEST_SUITE("dwz") {
  TEST_CASE("dwarf: what dwz moved to a shared file") {
    const Workbench bench;
    const fs::path app = sharedThroughDwz(bench), common = bench / "bin/common.debug";
    Words options{"--debug-dir", bench / "home"};
    SUBCASE("beside the binary") { checkAgainstAddr2line(bench, app, fixture("gcc")); }
    SUBCASE("in a debug folder") { fs::rename(common, bench / "home/common.debug"); }
    SUBCASE("by its build id") {
      fs::rename(common, bench.write("home" / buildIdPath(common) += ".debug", ""));
    }
    options.insert(options.end(), {"--binary", app});
    CHECK(bench.resolve(hex(spot(app, "leaf")), options).chain == leafChain);
  }

  TEST_CASE("dwarf: without the shared file lines stay, and no name is made up") {
    const Workbench bench;
    const fs::path app = sharedThroughDwz(bench);
    SUBCASE("missing") { fs::remove(bench / "bin/common.debug"); }
    SUBCASE("another") { bench.copy(fixture("gcc-names"), "bin/common.debug"); }
    const Report report = bench.report(leafSamples(app, app));
    CHECK(report.total == "@leaf=3 @middle=3 @outer=3");
    CHECK(report.problems == "alt-file-missing");
    CHECK(bench.chainAt("plain", app) == "outer @plain");
  }

  TEST_CASE("dwarf: a shared file that holds only strings") {
    const Workbench bench;
    bench.write("work/app.c", "int main(int count, char** words) { return count; }\n");
    outputOf(
        {"sh", "-ec", "cc -g app.c -o app; cc -g -O1 app.c -o twin; dwz --dwarf-5 -m shared.sup app twin"},
        {bench / "work"});
    CHECK(bench.resolve("main", {"--binary", bench / "work/app"}).places == Words{"app.c:1"});
  }

  TEST_CASE("dwarf: a supplementary file of DWARF 5") {
    const Workbench bench;
    const fs::path app = sharedThroughDwz(bench, {"--dwarf-5"});
    checkAgainstAddr2line(bench, app, fixture("gcc"));
    checkChainProgram(app);
    fs::remove(bench / "bin/common.debug");
    CHECK(bench.report(leafSamples(app, app)).problems == "alt-file-missing");
  }
}

TEST_CASE("dwarf: Rust, in both manglings" * doctest::test_suite("rust")) {
  const Workbench bench;
  const std::string area = "<shapes::plane::Square as shapes::Area>::area";
  for (const char* name : {"rust", "rust-v0"}) {
    const std::string chains = chainsIn(fixture(name), "4area");
    CAPTURE(chains);
    // Only the newer mangling has brackets around the type of an inherent method.
    CHECK((holds(chains, "\nshapes::plane::Square::squared @rust-inner < " + area + " @rust-outer\n") ||
           holds(chains, "\n<shapes::plane::Square>::squared @rust-inner < " + area + " @rust-outer\n")));
    CHECK(chainsIn(bench.objcopy({"--strip-debug"}, fixture(name), "app"), "4area") == "\n" + area + "\n");
  }
}

TEST_CASE("dwarf: Go" * doctest::test_suite("go")) {
  const std::string chains = chainsIn(fixture("go"), "main.(*Square).Area");
  CHECK_MESSAGE(holds(chains, "\nmain.(*Square).squared @go-inner < main.(*Square).Area @go-outer\n"),
                chains);
}

TEST_CASE("a stripped Go program has the chains that its DWARF gave" * doctest::test_suite("go")) {
  const Workbench bench;
  const fs::path app = bench.stripped(fixture("go"), "app");
  for (const char* function : {"main.(*Square).Area", " runtime.mallocgc", " runtime.gcDrain"}) {
    const Words addresses = addressesIn(fixture("go"), function);
    const auto expected = bench.resolveAll(addresses, {"--binary", fixture("go")});
    const auto answers = bench.resolveAll(addresses, {"--binary", app});
    for (size_t index = 0; index < addresses.size(); ++index)
      REQUIRE(answers.at(index).chain == expected.at(index).chain);
  }
}

TEST_CASE("dwarf: a Go function has an entry, and none of its inlined callee's lines" *
          doctest::test_suite("go")) {
  const Json lines = Json::parse(
      outputOf({HEATLINE_PROGRAM, "probes", "Square.Area", "--binary", fixture("go"), "--json"}))["lines"];
  // It has no prologue, so its first instruction is on the line of its body.
  REQUIRE(lines.size() == 1);
  CHECK(lines[0]["line"] == markedLine(contentOf(fixtureSource("shapes.go")), "go-outer"));
  CHECK(lines[0]["sites"][0]["kind"] == "entry");
  CHECK(lines[0]["sites"][0]["address"] == hex(Binutils(fixture("go")).symbols().at("main.(*Square).Area")));
}

TEST_CASE("dwarf: Fortran" * doctest::test_suite("fortran")) {
  const Workbench bench;
  const std::string chains = chainsIn(fixture("fortran"), "_MOD_area");
  CHECK_MESSAGE(holds(chains, "\nshapes::area::squared @fortran-inner < shapes::area @fortran-outer\n"),
                chains);
  CHECK(chainsIn(bench.stripped(fixture("fortran"), "app"), "_MOD_area", fixture("fortran")) ==
        "\nshapes::area\n");
}

}  // namespace heatline::test::resolving
