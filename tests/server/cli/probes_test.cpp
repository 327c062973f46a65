#include <doctest/doctest.h>
#include <fmt/core.h>

#include <set>
#include <sstream>

#include "tests/server/cli/program.h"
#include "tests/support/binutils.h"

namespace heatline::test {
namespace {

using Places = std::set<std::string>;

Places placesOf(const std::vector<std::string>& markers) {
  Places places;
  for (const std::string& marker : markers) places.insert(ledgerPlace(marker));
  return places;
}

struct Listed {
  Listed(const std::filesystem::path& binary, const std::string& target) {
    for (const Json json = heatlineJson({"probes", target, "--binary", binary});
         const Json& row : json["lines"]) {
      rows[placeOfRow(row)] = row;
      places.insert(placeOfRow(row));
    }
  }

  const Json& at(const std::string& marker) const { return rows.at(ledgerPlace(marker)); }

  std::set<uint64_t> addresses(const std::string& marker, const std::string& kind) const {
    std::set<uint64_t> found;
    for (const Json& site : at(marker)["sites"])
      if (site["kind"] == kind) found.insert(std::stoull(site["address"].get<std::string>(), nullptr, 16));
    return found;
  }

  std::map<std::string, Json> rows;
  Places places;
};

/// The lines that readelf shows a statement for, at an address in a function that the linker kept.
Places statementLines(const std::filesystem::path& binary) {
  Places places;
  bool live = false, atStart = true;
  for (const std::string& row :
       linesIn(outputOf({"readelf", "-W", "--debug-dump=decodedline,no-follow-links", binary}))) {
    std::string file, line, address;
    if (!(std::istringstream(row) >> file >> line >> address) || file.find("ledger.") == file.npos) continue;
    if (std::exchange(atStart, line == "-")) live = address != "0";
    if (live && row.ends_with('x') && line != "0" && line != "-")
      places.insert(fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line));
  }
  return places;
}

void checkDeposit(const std::string& build) {
  CAPTURE(build);
  const Listed deposit(ledger(build), "bank::Account::deposit");
  Places wanted = placesOf({"deposit", "depositCall"});
  const Places statements = statementLines(ledger(build));
  const std::map<std::string, int> markers = markersIn(contentOf(ledgerSource()));
  for (int line = markers.at("deposit"); line <= markers.at("depositEnd"); ++line)
    if (const std::string place = fmt::format("ledger.cpp:{}", line); statements.contains(place))
      wanted.insert(place);
  CHECK(wanted.contains(ledgerPlace("depositCold")));
  CHECK(deposit.places == wanted);

  // LTO may clone it, and the clone's name then ends in a suffix.
  std::set<uint64_t> entries;
  for (const auto& [name, address] : Binutils(ledger(build)).symbols())
    if (name == "_ZN4bank7Account7depositEl" || (name.starts_with("_ZN4bank7Account7depositEl.") &&
                                                 (name.ends_with("isra.0") || name.ends_with("prop.0"))))
      entries.insert(address);
  CHECK(deposit.addresses("deposit", "entry") == entries);

  const Listed doubled(ledger(build), "doubled");
  CHECK(doubled.places.contains(ledgerPlace("doubled")));
  CHECK(std::ranges::includes(placesOf({"doubled", "doubledStore", "doubledReturn"}), doubled.places) ==
        (build != "gcc-O0"));
  CHECK(std::ranges::all_of(doubled.places,
                            [](const std::string& place) { return place.starts_with("ledger.h:"); }));

  Places whole = Listed(ledger(build), ledgerSource()).places;
  whole.merge(Listed(ledger(build), "ledger.h").places);
  CHECK(std::ranges::includes(whole, statements));
  CHECK_FALSE(whole.contains(ledgerPlace("unused")));
}

}  // namespace

TEST_CASE("a function has its entry, its own statements and its inlined calls, and no line of its callees") {
  for (const char* build : {"gcc-O0", "gcc", "gcc-no-pie", "gcc-lto", "gcc-split"}) checkDeposit(build);
}

TEST_CASE("the same with clang, which may list the entry's range last" * doctest::test_suite("clang")) {
  for (const char* build : {"clang", "clang-sections"}) checkDeposit(build);
}

TEST_CASE("with line tables alone, a function is found through its symbol" * doctest::test_suite("clang")) {
  const std::filesystem::path binary = ledger("clang-lines-only");
  const std::map<std::string, uint64_t> symbols = Binutils(binary).symbols();
  // The first has an entry with a plain name, because something is inlined in it. The second has none.
  // Neither says where its definition starts, so the entry is on its first line of code.
  const Listed deposit(binary, "bank::Account::deposit"), subscript(binary, "Account::operator[]");
  CHECK(deposit.addresses("depositTest", "entry") == std::set{symbols.at("_ZN4bank7Account7depositEl")});
  CHECK(std::ranges::includes(deposit.places, placesOf({"depositCold", "depositCall"})));
  CHECK(subscript.addresses("subscriptBody", "entry") == std::set{symbols.at("_ZNK4bank7AccountixEi")});
}

TEST_CASE("on PPC64 ELFv2 the entry is the local one" * doctest::test_suite("clang")) {
  const std::string name = "_ZN4bank7Account7depositEl";
  for (const std::string& row : linesIn(outputOf({"readelf", "-sW", ledger("clang-ppc64")})))
    if (row.ends_with(name)) REQUIRE(row.find("<localentry>: 8") != row.npos);
  const uint64_t global = Binutils(ledger("clang-ppc64")).symbols().at(name);
  const Listed deposit(ledger("clang-ppc64"), "deposit");
  CHECK(deposit.addresses("deposit", "entry") == std::set{global + 8});
  CHECK_FALSE(deposit.addresses("deposit", "statement").contains(global));
}

TEST_CASE("a site's offset is its place in the file") {
  const PerfMap segment = Binutils(ledger("gcc-no-pie")).mapping(0);
  const Json site = Listed(ledger("gcc-no-pie"), "main").at("main")["sites"][0];
  const uint64_t address = Binutils(ledger("gcc-no-pie")).symbols().at("main");
  CHECK(site["address"] == fmt::format("{:#x}", address));
  CHECK(site["offset"] == fmt::format("{:#x}", address - segment.start + segment.offset));
}

TEST_CASE("instances and overloads are all listed, unless one is named") {
  const std::filesystem::path binary = ledger("gcc-O0");
  CHECK(Listed(binary, "taxed").at("taxed")["functions"].get<Places>() ==
        Places{"bank::taxed<int>(int)", "bank::taxed<double>(double)"});
  CHECK(Listed(binary, "taxed<int>").addresses("taxed", "entry") ==
        std::set{Binutils(binary).symbols().at("_ZN4bank5taxedIiEET_S1_")});
  const Listed rounded(binary, "bank::rounded");
  CHECK(rounded.at("roundedLong")["functions"] == Json{"bank::rounded(long)"});
  CHECK(rounded.at("roundedDouble")["functions"] == Json{"bank::rounded(double)"});
  for (const char* name : {"rounded(double)", "_ZN4bankL7roundedEd"}) {
    CHECK(Listed(binary, name).places.contains(ledgerPlace("roundedDouble")));
    CHECK_FALSE(Listed(binary, name).places.contains(ledgerPlace("roundedLong")));
  }
  CHECK(Listed(binary, "rounded(long)").places.contains(ledgerPlace("roundedLong")));
  CHECK(Listed(binary, "Account::operator[]").places.contains(ledgerPlace("subscript")));
  CHECK(std::ranges::includes(Listed(binary, "bank::Account::*").places, placesOf({"deposit", "subscript"})));
}

TEST_CASE("a lambda's lines are its own, and those after it are its function's") {
  for (const char* build : {"gcc-O0", "gcc"}) {
    const Listed audit(ledger(build), "audit");
    CHECK(std::ranges::includes(audit.places, placesOf({"audit", "auditCall", "auditAfter"})));
    CHECK_FALSE(audit.places.contains(ledgerPlace("lambdaBody")));
    CHECK(
        std::ranges::includes(Listed(ledger(build), "audit::*").places, placesOf({"lambda", "lambdaBody"})));
  }
}

TEST_CASE("a site names the variables that live there, and the lines that share it") {
  const auto variablesAt = [](const Listed& listed, const std::string& marker) {
    Places found;
    for (const Json& variable : listed.at(marker)["sites"][0]["variables"])
      found.insert(variable["type"].get<std::string>() + " " + variable["name"].get<std::string>());
    return found;
  };
  const Listed plain(ledger("gcc-O0"), "deposit");
  CHECK(variablesAt(plain, "depositTest") == Places{"bank::Account* const this", "long int times"});
  CHECK(variablesAt(plain, "depositCall") ==
        Places{"bank::Account* const this", "long int times", "long int step"});

  // Location lists are the one section that is inflated only now.
  const Scratch folder;
  outputOf({"objcopy", "--compress-debug-sections=zlib", ledger("gcc"), folder / "packed"});
  CHECK(variablesAt(Listed(folder / "packed", "doubled"), "doubledStore") == Places{"long int amount"});
  const Listed optimised(folder / "packed", "deposit");
  CHECK(variablesAt(optimised, "depositCall").contains("long int step"));
  CHECK(placeOfRow(optimised.at("deposit")["sites"][0]["sharedWith"].at(0)) == ledgerPlace("depositTest"));
}

TEST_CASE("what is not found gets what is nearest") {
  const auto refusal = [](const std::string& target) {
    const Outcome outcome = runHeatline({"probes", target, "--binary", ledger("gcc-O0")});
    CHECK(outcome.status == 1);
    return outcome.error;
  };
  const std::map<std::string, int> markers = markersIn(contentOf(ledgerSource()));
  CHECK(refusal("depost").ends_with("the nearest: bank::Account::deposit\n"));
  CHECK(refusal("unused").find("no function called unused has code") != std::string::npos);
  CHECK(refusal(ledgerPlace("comment")).ends_with(fmt::format(" and {}\n", markers.at("depositLoop"))));
  CHECK(refusal("other.cpp").find("comes from other.cpp") != std::string::npos);
}

TEST_CASE("without a binary named, the workspace's are searched and the profile's counts are shown") {
  const Scratch folder;
  CHECK(runHeatline({"probes", "deposit"}, {.folder = folder.path()}).error.find("build with -g") !=
        std::string::npos);
  Binutils binary(folder.copy(ledger("gcc-O0"), "build/ledger"));
  CHECK(heatlineJson({"probes", "deposit"}, {.folder = folder.path()})["lines"][0]["sites"][0]["object"] ==
        binary.path().string());

  folder.write(
      "perf.data",
      recordingOf(binary, {{{ledgerPlace("depositCall")}, 30}, {{ledgerPlace("main")}, 10}}).bytes());
  const std::vector<std::string> listing =
      linesIn(runHeatline({"probes", "deposit"}, {.folder = folder.path()}).out);
  const auto rowOf = [&](const char* marker) {
    return *std::ranges::find_if(listing, [&](const std::string& row) { return row.ends_with(marker); });
  };
  CHECK(rowOf("@depositCall").starts_with("  75.0% · 30"));
  CHECK(rowOf("@depositCall").find("●") != std::string::npos);
  CHECK(rowOf("@comment").find("●") == std::string::npos);
}

TEST_CASE("the lines of a source that changed after the build come with a problem") {
  const Scratch folder;
  folder.write("app.c", "int main(void) { return 0; }\n");
  outputOf({"cc", "-g", "app.c", "-o", "app"}, {.folder = folder.path()});
  const auto problems = [&] {
    return heatlineJson({"probes", "main"}, {.folder = folder.path()})["problems"];
  };
  CHECK(problems().empty());
  last_write_time(folder / "app", last_write_time(folder / "app.c") - std::chrono::hours(1));
  CHECK(problems().empty());
  folder.write("app.c", "// More.\nint main(void) { return 0; }\n");
  CHECK(problems().at(0)["code"] == "source-changed");
}

TEST_CASE("a command hands its tool the binary, whatever the path holds") {
  const Scratch folder;
  for (const char* tool : {"perf", "bpftrace"})
    std::filesystem::permissions(folder.write(std::string("bin/") + tool,
                                              "#!/bin/sh\necho \"$@\"; readlink /proc/self/fd/9 || true\n"),
                                 std::filesystem::perms::owner_all);
  const auto ran = [&](const Json& command) {
    return outputOf({"bash", "-c", "PATH=bin:$PATH; " + command["text"].get<std::string>()},
                    {.folder = folder.path()});
  };

  const std::filesystem::path quoted = folder.copy(ledger("gcc-O0"), "it's$(>pwned)/led\"ger");
  const Json row = Listed(quoted, "deposit").at("depositTest");
  const std::string offset = row["sites"][0]["offset"],
                    event = fmt::format("ledger_cpp_L{}", row["line"].get<int>());
  CHECK(ran(row["commands"][0]) ==
        fmt::format("probe -x {} -a heatline:{}={}\n", quoted.string(), event, offset));
  CHECK(ran(row["commands"][1]) ==
        fmt::format("--unsafe -e uprobe:/proc/self/fd/9:{} {{ @{} = count(); }}\n{}\n", offset, event,
                    quoted.string()));
  CHECK_FALSE(std::filesystem::exists(folder / "pwned"));

  const std::filesystem::path spaced = folder.copy(ledger("gcc-O0"), "my ledger");
  CHECK(Listed(spaced, "deposit").at("depositTest")["commands"][0]["text"] ==
        fmt::format(
            "printf '%s\\n' 'p:heatline/{} /proc/self/fd/9:{}' >> /sys/kernel/tracing/uprobe_events 9<'{}'",
            event, offset, spaced.string()));
}

}  // namespace heatline::test
