#include <doctest/doctest.h>

#include <sstream>

#include "tests/server/cli/program.h"
#include "tests/support/binutils.h"

namespace heatline::test {
namespace {

/// A workspace with one source file, and a profile that names its own lines.
struct Shop {
  Shop() {
    folder.write("src/shop.c", "int main() {\n\ttotal();\n  copy();\n}\nint total() {\n  return 1;\n}\n");
    folder.write("now.folded",
                 "main (src/shop.c:2);total (src/shop.c:6) 600\n"
                 "main (src/shop.c:3);memcpy (/elsewhere/memcpy.S:9) 300\n"
                 "main (src/shop.c:3);mystery 100\n");
  }

  Outcome operator()(const std::vector<std::string>& arguments,
                     const std::map<std::string, std::string>& environment = {}) const {
    return runHeatline(arguments, {.folder = folder.path(), .environment = environment});
  }

  Scratch folder;
};

/// The words of the first line of `text` that has `part` in it.
std::string rowWith(const std::string& text, const std::string& part) {
  for (const std::string& line : linesIn(text)) {
    if (line.find(part) == line.npos) continue;
    std::string row;
    std::istringstream words(line);
    for (std::string word; words >> word;) row += row.empty() ? word : " " + word;
    return row;
  }
  return "";
}

}  // namespace

TEST_CASE("a report ranks the user's lines, and ends with what reached a line") {
  const Outcome report = Shop()({"report", "now.folded"});
  CHECK(report.status == 0);
  CHECK(rowWith(report.out, "return 1") == "60.0% ██████████ 600 60.0% src/shop.c:6 return 1;");
  CHECK(rowWith(report.out, "copy();") == "40.0% ██████▋ 400 40.0% src/shop.c:3 copy();");
  CHECK(rowWith(report.out, "memcpy.S:9") == "30.0% █████ 300 30.0% /elsewhere/memcpy.S:9 memcpy");
  CHECK(linesIn(report.out).back() ==
        "90.0% of the samples reached source lines. The rest: 10.0% names-only. -v tells more.");
}

TEST_CASE("a gap of under 1% is explained only on request") {
  const Shop shop;
  shop.folder.write("slight.folded", "main (src/shop.c:2) 995\nmemcpy (/elsewhere/memcpy.S:9) 5\n");
  CHECK(rowWith(shop({"report", "--profile", "slight.folded"}).out, "source-missing").empty());
  CHECK_FALSE(rowWith(shop({"report", "slight.folded", "-v"}).out, "source-missing").empty());
}

TEST_CASE("the time in a copy constructor that the compiler wrote is charged to the line that copies") {
  const Scratch folder;
  const std::string source =
      "struct Part { Part() {} Part(const Part&); };\n"
      "struct Whole { Part part; }; // @whole\n"
      "int main() {\n"
      "  Whole one;\n"
      "  Whole two = one; // @copy\n"
      "}\n"
      "Part::Part(const Part&) {}\n";
  folder.write("app.cpp", source);
  outputOf({"c++", "-g", "app.cpp", "-o", "app"}, {.folder = folder.path()});
  Binutils binary(folder / "app");
  const auto placeOf = [&](const char* marker) {
    return "app.cpp:" + std::to_string(markedLine(source, marker));
  };
  PerfWriter recording = recordingOf(binary, {});
  const uint64_t bias = 0x10000000;
  recording.map(binary.mapping(bias))
      .sample(
          {binary.symbols().at("_ZN5WholeC2ERKS_") + bias, {binary.addressOf(placeOf("copy")) + bias + 1}},
          9);
  folder.write("perf.data", recording.bytes());
  std::map<std::string, int> charged;
  for (const Json report = heatlineJson({"report"}, {.folder = folder.path()});
       const Json& row : report["lines"])
    charged[placeOfRow(row)] = row["own"]["samples"];
  CHECK(charged == std::map<std::string, int>{{placeOf("whole"), 0}, {placeOf("copy"), 9}});
}

TEST_CASE("annotate prints the source with its sums, whole or around them") {
  const Shop shop;
  const std::string whole = shop({"annotate", "shop.c", "--profile", "now.folded"}).out;
  CHECK(rowWith(whole, "total();") == "60.0% 600 ████▊ 2 total();");
  CHECK(rowWith(whole, "return 1") == "60.0% 60.0% 60.0% 600 ████▊ 6 return 1;");
  CHECK(rowWith(whole, "int main") == "1 int main() {");
  CHECK(rowWith(shop({"annotate", "src/shop.c", "--profile", "now.folded", "-C", "0"}).out, "int main")
            .empty());
}

TEST_CASE("annotate refuses a file that changed after the profile, unless told to trust it") {
  const Shop shop;
  std::filesystem::last_write_time(
      shop.folder / "src/shop.c",
      std::filesystem::last_write_time(shop.folder / "now.folded") + std::chrono::seconds(1));
  const Outcome refused = shop({"annotate", "src/shop.c", "--profile", "now.folded"});
  CHECK(refused.status == 1);
  CHECK(refused.out.empty());
  CHECK(refused.error.find("shop.c was changed after") != std::string::npos);
  CHECK(rowWith(shop({"report", "now.folded"}).out, "return 1").empty());
  CHECK(rowWith(shop({"annotate", "src/shop.c", "--profile", "now.folded", "--show-stale"}).out, "total();")
            .starts_with("60.0%"));
}

TEST_CASE("callers lists both directions, of a function and of a line") {
  const Shop shop;
  CHECK(rowWith(shop({"callers", "total", "--profile", "now.folded"}).out, "main") ==
        "60.0% ██████ 600 main src/shop.c:2");
  const std::string ofLine = shop({"callers", "src/shop.c:3", "--profile", "now.folded"}).out;
  CHECK(rowWith(ofLine, "memcpy") == "30.0% ███ 300 memcpy /elsewhere/memcpy.S:9");
  CHECK(rowWith(ofLine, " total ").empty());
  const std::string withoutText = shop({"callers", "memcpy.S:9", "--profile", "now.folded"}).out;
  CHECK(rowWith(withoutText, "main") == "30.0% ███ 300 main src/shop.c:3");
}

TEST_CASE("a baseline gives gains in weight, and other lines stay as they were") {
  const Shop shop;
  shop.folder.write("old.folded",
                    "main (src/shop.c:2);total (src/shop.c:6) 2400\nmain (src/shop.c:3);memcpy "
                    "(/elsewhere/memcpy.S:9) 410\n");
  const std::string report = shop({"report", "now.folded", "--baseline", "old.folded"}).out;
  CHECK(rowWith(report, "return 1") == "−1.80 k src/shop.c:6 return 1;");
  CHECK(rowWith(report, "Losses").empty());
  shop.folder.write("near.folded", "main (src/shop.c:2) 950\n");
  CHECK(says(shop({"report", "now.folded", "--baseline", "near.folded"}).out,
             "+50 (+5.3%, within noise) against near.folded"));
  // 410 of 2,810 was 14.6%, and 400 of 1,000 is 40%.
  CHECK(rowWith(shop({"report", "now.folded", "--baseline", "old.folded", "--compare-by", "share"}).out,
                "copy();") == "+25.4 points src/shop.c:3 copy();");
}

TEST_CASE("colours are for terminals, and a name cannot bring its own") {
  const Shop shop;
  shop.folder.write("hostile.folded", "\033[2Jwipe\xff (src/shop.c:2) 5\n");
  const Outcome plain = shop({"report", "hostile.folded"});
  CHECK(plain.out.find('\033') == std::string::npos);
  CHECK(plain.out.find("\\x1b[2Jwipe\\xff") != std::string::npos);
  CHECK(shop({"report", "now.folded", "--color", "always"}).out.find("\033[1m") != std::string::npos);

  const auto onTerminal = [&](const std::string& noColor) {
    return outputOf({"script", "-qec", "\"$HEATLINE\" report now.folded", "/dev/null"},
                    {.folder = shop.folder.path(),
                     .environment = {{"HEATLINE", HEATLINE_PROGRAM},
                                     {"NO_COLOR", noColor},
                                     {"TERM", "xterm"},
                                     {"SHELL", "/bin/sh"}}});
  };
  CHECK(onTerminal("").find("\033[1m") != std::string::npos);
  CHECK(onTerminal("1").find("\033[1m") == std::string::npos);
}

TEST_CASE("a terminal shows the step that is being waited for, unless it is dumb") {
  const Shop shop;
  const auto onTerminal = [&](const std::string& kind) {
    // The profile ends only once its reading has been shown, or after some tries.
    const char* const command = R"({
      echo 'main 1'
      for _ in $(seq $TRIES); do grep -q 'rea[d]ing' log && break; sleep 0.05; done
    } | "$HEATLINE" report -)";
    return outputOf({"script", "-qfec", command, "log"},
                    {.folder = shop.folder.path(),
                     .environment = {{"HEATLINE", HEATLINE_PROGRAM},
                                     {"TERM", kind},
                                     {"TRIES", kind == "dumb" ? "8" : "600"},
                                     {"SHELL", "/bin/sh"}}});
  };
  CHECK(onTerminal("xterm").find("reading -…") != std::string::npos);
  CHECK(onTerminal("dumb").find('\033') == std::string::npos);
}

TEST_CASE("the status tells a result from none, and both from wrong usage") {
  const Shop shop;
  for (const std::vector<std::string>& wrong :
       std::vector<std::vector<std::string>>{{},
                                             {"nothing"},
                                             {"annotate"},
                                             {"report", "--limit", "-1"},
                                             {"report", "--source-map", "a"},
                                             {"report", "--color", "red"}})
    CHECK(shop(wrong).status == 2);
  for (const auto& [arguments, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"report"}, "no perf.data here"},
           {{"report", "src/shop.c"}, "src/shop.c"},
           {{"report", "now.folded", "--event", "cycles"}, "it has folded"},
           {{"report", "now.folded", "--binary", "gone"}, "gone: no such file"},
           {{"report", "now.folded", "--from", "2", "--to", "1"}, "must end after it starts"},
           {{"annotate", "other.c", "--profile", "now.folded"}, "no file other.c"},
           {{"callers", "nobody", "--profile", "now.folded"}, "nobody"},
           {{"export", "now.folded", "-o", "now.folded"}, "the profile itself"}}) {
    const Outcome outcome = shop(arguments);
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(outcome.error.find(cause) != std::string::npos, outcome.error);
  }
  CHECK(shop({"--version"}).out.starts_with("heatline "));
  CHECK(shop({"report", "-"}).status == 1);
  CHECK(runHeatline({"report", "-"},
                    {.folder = shop.folder.path(), .input = contentOf(shop.folder / "now.folded")})
            .status == 0);
}

}  // namespace heatline::test
