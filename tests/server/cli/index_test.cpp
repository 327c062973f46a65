#include <doctest/doctest.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <fstream>
#include <random>
#include <thread>

#include "resolver/support/files.h"
#include "tests/server/cli/checkout.h"
#include "tests/server/cli/running_server.h"

namespace heatline::test {
namespace {

/// The ledger, with enough DWARF beside it to get an index. Random numbers keep that from being compressed
/// away.
struct LargeProgram : Checkout {
  LargeProgram(const Scratch& home, const std::string& compiler) : Checkout(home) {
    std::mt19937_64 random(21);
    std::string padding = "enum padding {\n";
    for (int index = 0; index < 330'000; ++index)
      padding += fmt::format("name{} = {},\n", index, random() >> 1);
    write("padding.c", padding + "} padding;\n");
    for (const char* name : {"ledger.cpp", "ledger.h"}) write(name, contentOf(ledgerSource(name)));
    shell("cc -g -c padding.c && " + compiler +
          " -std=c++17 -O2 -g -Wl,--build-id ledger.cpp padding.o -o app");
    shell("objdump -d --no-show-raw-insn -j .text app | sed -n 's/^ *\\([0-9a-f]*\\):.*/0x\\1/p' >addresses");
    record({{{"ledger.cpp:subscriptBody"}, 5}});
  }

  std::string command() const {
    return fmt::format("env XDG_CACHE_HOME={} {}", (home / "cache").string(), HEATLINE_PROGRAM);
  }
  Json usage() const { return Json::parse(heatline({"cache", "--json"}).out); }

  /// The answers for every instruction, for a report, and for the probes of all functions.
  std::string answers(const std::string& flag = "") const {
    shell(fmt::format(
        "{0} resolve --json --binary app {1} <addresses >answers || true; {0} report --json {1} >>answers;"
        "{0} probes '*' --json --binary app {1} >>answers",
        command(), flag));
    return contentOf(root / "answers");
  }
  void index() const { REQUIRE(says(heatline({"cache", "--index", "app"}).error, "app is indexed")); }
  void awaitIndex() const {
    for (int tries = 0; tries < 1200 && indexes().empty(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  std::vector<std::filesystem::path> indexes() const {
    std::error_code ignored;
    std::vector<std::filesystem::path> files{
        std::filesystem::directory_iterator(home / "cache/heatline/indexes-1", ignored), {}};
    std::erase_if(files, [](const std::filesystem::path& file) { return file.has_extension(); });
    return files;
  }
};

}  // namespace

TEST_CASE(
    "an index gives the answers of the DWARF, also after an unseen edit, and a damaged one changes none") {
  const Scratch home;
  const LargeProgram program(home, "c++ -gz");
  program.write("ledger.cpp", "// A line more.\n" + contentOf(ledgerSource()));
  const std::string fromDwarf = program.answers("--no-cache");
  REQUIRE(says(fromDwarf, "ledger.h"));
  program.index();
  REQUIRE(program.indexes().size() == 1);
  CHECK(program.answers() == fromDwarf);
  const Outcome verbose = program.heatline({"report", "-v"});
  CHECK(says(verbose.out + verbose.error, "its index in the cache: taken"));

  const std::filesystem::path index = program.indexes().front();
  const std::string whole = contentOf(index);
  // The lock keeps a new index from being written meanwhile.
  const Descriptor folder(open(index.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  REQUIRE(flock(folder.get(), LOCK_EX) == 0);
  std::mt19937 random(21);
  for (int round = 0; round < 8; ++round) {
    CAPTURE(round);
    // The blocks of the small unit come first, the copies of sections next, and the list of blocks last.
    std::string damaged = round == 0 ? whole.substr(0, whole.size() / 2) : whole;
    const size_t span = round % 3 == 0 ? damaged.size() : 20'000;
    for (int flips = 0; flips < 40; ++flips)
      damaged[round % 3 == 1 ? random() % span : damaged.size() - 1 - random() % span] ^= 4;
    std::filesystem::remove(index);
    std::ofstream(index, std::ios::binary) << damaged;
    CHECK(program.answers() == fromDwarf);
  }
}

TEST_CASE("an index that replaces a damaged one has its copies of the sections too") {
  const Scratch home;
  const LargeProgram program(home, "c++ -gz");
  program.index();
  const std::filesystem::path index = program.indexes().at(0);
  std::string bytes = contentOf(index);
  // The padding's entries make up most of the copies, and have no code.
  const std::string copied = "name329999";
  REQUIRE(says(bytes, copied));
  bytes[bytes.size() / 2] ^= 1;
  std::ofstream(index, std::ios::binary) << bytes;
  program.index();
  CHECK(says(contentOf(index), copied));
}

TEST_CASE("an index is written after an answer, and a rebuilt binary does not get the old one") {
  const Scratch home;
  const LargeProgram program(home, "c++");
  program.ask({"report"});
  program.awaitIndex();
  CHECK(program.usage()["indexes"] == 1);

  program.shell(
      "sed -i '1i // A line more.' ledger.cpp; c++ -std=c++17 -O1 -g -Wl,--build-id ledger.cpp padding.o -o "
      "app");
  program.record({{{"ledger.cpp:subscriptBody"}, 5}});
  program.index();
  CHECK(program.indexes().size() == 1);
  CHECK(program.answers() == program.answers("--no-cache"));
  program.heatline({"cache", "--clear"});
  CHECK(program.indexes().empty());
}

TEST_CASE("a running server has an index written, takes it at the next load, and drops it after a build") {
  const Scratch home;
  const LargeProgram program(home, "c++");
  RunningServer server(program);
  const auto hottestLine = [&] {
    server.ask("heatline/load", {{"path", (program.root / "perf.data").string()}});
    return server.ask("heatline/hotLines")["items"][0]["line"].get<int>() + 1;
  };
  const int marked = markedLine(contentOf(ledgerSource()), "subscriptBody");
  CHECK(hottestLine() == marked);
  CHECK_FALSE(says(server.mappings(), "indexes-1"));

  program.awaitIndex();
  CHECK(hottestLine() == marked);
  CHECK(says(server.mappings(), "indexes-1"));

  // The index is cut short in place while the server has it mapped.
  std::filesystem::resize_file(program.indexes().at(0), 100);
  CHECK(hottestLine() == marked);

  program.index();
  program.shell(
      "sed -i '1i // A line more.' ledger.cpp; c++ -std=c++17 -O1 -g -Wl,--build-id ledger.cpp padding.o -o "
      "app");
  program.record({{{"ledger.cpp:subscriptBody"}, 5}});
  CHECK(hottestLine() == marked + 1);
}

TEST_CASE("an index gives the answers of a dwz file, and split DWARF gets none") {
  const Scratch home;
  const LargeProgram program(home, "c++");
  const std::string whole = program.answers("--no-cache");
  program.shell("c++ -std=c++17 -O1 -g ledger.cpp -o other && dwz -m $PWD/shared.debug app other");
  program.shell("readelf -S app | grep -q gnu_debugaltlink");
  program.index();
  CHECK(program.answers() == whole);

  // Without the dwz file, the index must not go on giving what was in it.
  program.shell("rm shared.debug");
  const auto withoutProbes = [&](const std::string& flag) {
    program.shell(program.command() + " resolve --json --binary app " + flag +
                  " <addresses >answers || true");
    return contentOf(program.root / "answers");
  };
  CHECK(withoutProbes("") == withoutProbes("--no-cache"));

  program.forget();
  program.shell("c++ -std=c++17 -O2 -g -gsplit-dwarf -c ledger.cpp && c++ ledger.o padding.o -o app");
  CHECK(program.heatline({"cache", "--index", "app"}).status == 1);
  CHECK(program.indexes().empty());
  program.shell("strip app");
  CHECK(says(program.heatline({"cache", "--index", "app"}).error, "app has no DWARF"));
}

TEST_CASE("two writers, a kill and a full disk leave a whole index or none") {
  const Scratch home;
  const LargeProgram program(home, "c++ -gz");
  const std::string write = program.command() + " cache --index app";
  program.shell("(trap '' XFSZ; ulimit -f 64; ! " + write + ")");
  CHECK(program.indexes().empty());
  program.shell("(ulimit -c 0; ulimit -f 64; ! " + write + ")");
  CHECK(program.indexes().empty());
  program.shell(write + " & " + write + "; wait $!");
  CHECK(program.indexes().size() == 1);
  CHECK(program.answers() == program.answers("--no-cache"));

  program.shell("HEATLINE_CACHE_MIB=1 " + write);
  CHECK(program.usage()["bytes"] <= 1 << 20);
  CHECK(program.indexes().size() == 1);
  program.forget();
  program.shell("HEATLINE_CACHE_MIB=0 " + write + " 2>&1 | grep 'more than half'");
  program.index();
}

TEST_CASE("an index is for one content of the binary, and for the best debug file") {
  const Scratch home;
  const LargeProgram program(home, "c++");
  program.index();
  // The name is in the DWARF alone. The size, the times and the build id stay.
  program.shell("sed 's/ledger[.]h/regdel.h/g' app >other && touch -r app other && cp -p other app");
  CHECK(says(program.answers(), "regdel.h"));

  program.shell(
      "objcopy --only-keep-debug app whole.debug && objcopy -R .debug_line whole.debug app.debug && "
      "objcopy --strip-debug app && mkdir debug && id=$(readelf -n app | sed -n 's/.*Build ID: ..//p') && "
      "folder=debug/.build-id/$(readelf -n app | sed -n 's/.*Build ID: \\(..\\).*/\\1/p') && "
      "mkdir -p $folder && ln -s $PWD/app.debug $folder/$id.debug");
  program.heatline({"cache", "--index", "app", "--debug-dir", "debug"});
  program.shell("mv whole.debug app.debug");
  const std::string fromDwarf = program.answers("--debug-dir debug --no-cache");
  CHECK(says(fromDwarf, "regdel.h"));
  CHECK(program.answers("--debug-dir debug") == fromDwarf);
  program.heatline({"cache", "--index", "app", "--debug-dir", "debug"});
  CHECK(program.indexes().size() == 1);
  CHECK(program.answers("--debug-dir debug") == fromDwarf);
}

TEST_CASE("a header that a unit spells in two ways follows an unseen edit with an index too") {
  const Scratch home;
  const LargeProgram program(home, "c++");
  const std::string header =
      "static __attribute__((noinline)) void NAME(int turns) {\n"
      "  for (volatile int turn = 0; turn < turns; turn++) {\n    sink += turn; // @hot\n  }\n}\n";
  program.write("inc/h.h", header);
  program.write("src/two.c",
                "volatile int sink;\n#define NAME first\n#include \"../inc/h.h\"\n#undef NAME\n"
                "#define NAME second\n#include \"h.h\"\nint main(void) { first(1); second(2); }\n");
  program.shell("cc -g -Wl,--build-id -Iinc src/two.c padding.o -o app");
  program.record({{{"inc/h.h:hot"}, 5}});
  program.write("inc/h.h", "// Two lines\n// more.\n" + header);
  program.index();
  CHECK(program.shown("inc/h.h") == Checkout::Counts{{"hot", 5}});
}

}  // namespace heatline::test
