#include <fmt/core.h>
#include <sys/utsname.h>

#include <fstream>

#include "resolver/names/demangle.h"
#include "tests/resolver/workbench.h"

namespace heatline::test::resolving {
namespace {

/// One sample in an exported function, two in a static one.
PerfWriter namedSamples(const fs::path& path) {
  const fs::path built = fixture("gcc");
  return processOf(built, path)
      .sample({loadBias + spot(built, "leaf")})
      .sample({loadBias + spot(built, "hidden")}, 2);
}

void checkForeignBinary(const std::string& name, const std::string& architecture, std::endian order) {
  CAPTURE(name);
  const Workbench bench;
  const fs::path built = fixture(name), app = bench.copy(built, "root/lib/app.so");
  constexpr uint64_t bias = 0x4000'0000;
  PerfMap map = Binutils(built).mapping(bias);
  map.path = "/lib/app.so";
  PerfWriter recording;
  recording.architecture = architecture;
  recording.map(map).buildId(map.path, Binutils(built).buildId()).sample({bias + spot(built, "leaf")}, 3);
  recording.sample({bias + spot(built, "hidden")});
  bench.write("work/perf.data", recording.bytes({.order = order}));
  const Words options{"--sysroot", bench / "root"};

  // The tests also run on another libelf, and eu-strip works only with its own.
  const Surroundings ownLibraries{.environment = {{"LD_LIBRARY_PATH", ""}}};
  outputOf({"eu-strip", "-f", bench / "root/lib/app.so.debug", app}, ownLibraries);
  CHECK(bench.report(options).total == "@hidden=1 @leaf=3 @middle=3 @outer=3");
  CHECK(bench.chainAt("leaf", app, built) == leafChain);

  // Symbols alone: those of the debug file, then the dynamic ones.
  outputOf({"eu-strip", "--strip-debug", "-o", bench / "root/lib/app.so.debug", built}, ownLibraries);
  CHECK(bench.report(options).functions == "hidden=1 outer=3");
  fs::remove(bench / "root/lib/app.so.debug");
  CHECK(bench.report(options).functions == "[app.so]=1 outer=3");
}

}  // namespace

TEST_CASE("symbols: .symtab, then MiniDebugInfo, then .dynsym") {
  const Workbench bench;
  const fs::path built = fixture("gcc");
  const Report full = bench.report(namedSamples(bench.objcopy({"--strip-debug"}, built, "app")));
  CHECK(full.functions == "hidden=2 outer=1");
  CHECK(full.unresolved == "no-debug-info=3");
  CHECK(holds(full.messages.at("no-debug-info"), "Build with -g"));

  CHECK(bench.report(namedSamples(bench.stripped(built, "app"))).functions == "[app]=2 outer=1");

  const fs::path mini =
      bench.objcopy({"--strip-all", "--keep-symbol=hidden"}, bench.debugFile(built, "debug"), "mini");
  outputOf({"xz", mini});
  const Words embed{"--strip-all", "--add-section", ".gnu_debugdata=" + mini.string() + ".xz"};
  CHECK(bench.report(namedSamples(bench.objcopy(embed, built, "app"))).functions == "hidden=2 outer=1");

  fs::resize_file(bench / "mini.xz", 100);
  CHECK(bench.report(namedSamples(bench.objcopy(embed, built, "app"))).functions == "[app]=2 outer=1");
}

TEST_CASE("symbols: a JIT's map") {
  const Workbench bench;
  bench.write("root/tmp/perf-100.map",
              "7000 20 Old::gone\n0x7000 0x10 JS:*hot script.js:1\r\nnonsense\n7010 10 Lapp;::run\n");
  PerfWriter recording;
  recording.map({"//anon", 0x7000, 0x1000}).sample({0x7004}, 3).sample({0x7010}, 2).sample({0x7020});
  const Report report = bench.report(recording, {"--sysroot", bench / "root", "-v"});
  CHECK(report.functions == "JS:*hot script.js:1=3 Lapp;::run=2 [jit]=1");
  CHECK(report.unresolved == "jit-code=6");
  CHECK(holds(report.log, "root/tmp/perf-100.map: taken"));
  CHECK(bench.resolve("7014 Lapp;::run+0x4 (/tmp/perf-100.map)", {"--sysroot", bench / "root"}).chain ==
        "Lapp;::run");
}

TEST_CASE("symbols: readable names") {
  CHECK(readableName("_ZN4demo3BoxIlE4fillEl") == "demo::Box<long>::fill");
  CHECK(readableSignature("_ZNK4demo3BoxIlE4sizeEi") == "demo::Box<long>::size(int) const");
  CHECK(readableName("_ZN4demo4workEv.cold") == "demo::work");
  CHECK(readableName("_Znwm@plt") == "operator new@plt");
  CHECK(readableName("_ZN6shapes5plane4area17h0123456789abcdefE") == "shapes::plane::area");
  CHECK(readableName("_ZN6shapes5plane4area17h0123456789abcdefE.llvm.123") == "shapes::plane::area");
  CHECK(readableName("_RNvNtCs1234_6shapes5plane4area") == "shapes::plane::area");
  CHECK(readableName("__shapes_MOD_area") == "shapes::area");
  for (const char* plain : {"main", "main.(*Square).Area", "_Reset", "_Z", ""})
    CHECK(readableName(plain) == plain);
}

TEST_CASE("symbols: a name that would spell terabytes stays as it is") {
  // Each parameter is a pair of the one before it.
  std::string symbol = "_Z1f1a1pIS_S_E";
  for (const char last : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    symbol += fmt::format("S0_IS{0}_S{0}_E", last);
  CHECK(readableSignature(symbol.substr(0, 25)) == "f(a, p<a, a>, p<p<a, a>, p<a, a> >)");
  CHECK(readableSignature(symbol) == symbol);
}

TEST_SUITE("x86-64") {
  TEST_CASE("symbols: PLT stubs have the names that objdump gives them") {
    const Workbench bench;
    for (const char* name : {"gcc", "gcc-dwarf4", "gcc-ibt"}) {
      Words addresses, stubs;
      for (const std::string& line : linesIn(outputOf({"objdump", "-d", fixture(name)})))
        if (line.ends_with("@plt>:")) {
          addresses.push_back(hex(std::stoull(line, nullptr, 16) + 4));
          stubs.push_back(line.substr(18, line.size() - 20));
        }
      REQUIRE(stubs.size() >= 2);
      for (auto stub = stubs.begin();
           const Answer& answer : bench.resolveAll(addresses, {"--binary", fixture(name)})) {
        CHECK(answer.chain == *stub++);
        CHECK(answer.reason == "no-line");
      }
    }
  }

  TEST_CASE("symbols: this machine's vdso serves only its own kernel's recordings") {
    const Workbench bench;
    std::string image;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
      if (line.ends_with("[vdso]")) {
        const uint64_t start = std::stoull(line, nullptr, 16),
                       end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
        image.assign(std::bit_cast<const char*>(start), end - start);
      }
    REQUIRE(!image.empty());
    const fs::path vdso = bench.write("vdso", image);
    const std::string symbols = outputOf({"nm", "--dynamic", vdso});
    const uint64_t address = std::stoull(symbols.substr(symbols.find(" T __vdso_getcpu") - 16), nullptr, 16);

    PerfWriter recording;
    recording.map({"[vdso]", loadBias, image.size()}).sample({loadBias + address}, 3);
    recording.release = "2.6.0-other";
    CHECK(bench.report(recording).unresolved == "binary-missing=3");
    utsname system{};
    REQUIRE(uname(&system) == 0);
    recording.release = system.release;
    CHECK(bench.report(recording).functions.ends_with("getcpu=3"));
    CHECK(bench.report(recording.buildId("[vdso]", std::string(40, '1'))).unresolved == "binary-missing=3");
  }
}

TEST_SUITE("clang") {
  TEST_CASE("other machines: AArch64, Thumb, i386 and PPC64 ELFv2") {
    checkForeignBinary("aarch64", "aarch64", std::endian::little);
    checkForeignBinary("arm", "armv7l", std::endian::little);
    checkForeignBinary("i386", "i686", std::endian::little);
    checkForeignBinary("ppc64-elfv2", "ppc64", std::endian::big);
  }

  TEST_CASE("other machines: PLT stubs follow their relocations") {
    for (const char* name : {"aarch64", "arm", "i386"}) {
      CAPTURE(name);
      const std::string relocations = outputOf({"readelf", "-rW", fixture(name)});
      const bool putsIsLast = relocations.find("puts") > relocations.find("getpid");
      const SectionHeader plt = sectionOf(fixture(name), ".plt");
      const uint64_t end = plt.address + plt.size;
      const auto answers = Workbench().resolveAll({hex(plt.address), hex(end - 32), hex(end - 16)},
                                                  {"--binary", fixture(name)});
      CHECK(answers[0].chain == "[plt]");
      CHECK(answers[putsIsLast ? 1 : 2].chain == "getpid@plt");
      CHECK(answers[putsIsLast ? 2 : 1].chain == "puts@plt");
    }
  }
}

TEST_CASE("other machines: PPC64 ELFv1 names descriptors" * doctest::test_suite("opd")) {
  checkForeignBinary("ppc64-elfv1", "ppc64", std::endian::big);

  const Workbench bench;
  const fs::path built = fixture("ppc64-elfv1"), app = bench / "app", debug = bench / "app.debug";
  outputOf({"powerpc64-linux-gnu-objcopy", "--only-keep-debug", "--remove-section=.debug_*", built, debug});
  outputOf({"powerpc64-linux-gnu-objcopy", "--strip-all", "--add-gnu-debuglink", debug, built, app});
  const std::string sections = outputOf({"readelf", "-SW", debug});
  REQUIRE(holds(sections.substr(sections.find("] .opd"), 30), "NOBITS"));
  CHECK(bench.chainAt("hidden", app, built) == "hidden");
  CHECK(holds(bench.heatline({"resolve", "-vv", "--binary", app, "outer+0x4"}).error, "descriptor in .opd"));
  // Without the descriptors, no symbol is better than a neighbour's.
  CHECK(bench.resolve(hex(spot(built, "leaf") - 4), {"--binary", debug}).chain == "");
}

}  // namespace heatline::test::resolving
