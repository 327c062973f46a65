#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "tests/server/cli/checkout.h"

namespace heatline::test {
namespace {

/// Code that others wrote, from the packages that heatline is built with.
struct RealProgram {
  std::filesystem::path folder;
  /// The file that is edited, below `folder`.
  std::string file;
  bool isCpp;
  /// What the compiler is given. main.cpp or main.c is the text `main`.
  std::string arguments, main;
  /// The line that ends a function.
  std::string closingLine;
};

const std::array<RealProgram, 3> realPrograms{{
    {"/usr/share/doc/zlib1g-dev/examples", "gzlog.c", false, "gzlog.c main.c -lz", "int main(void) {}\n",
     "}"},
    {"/usr/share/doc/zlib1g-dev/examples", "enough.c", false, "enough.c", "", "}"},
    {"/usr/include/tsl", "robin_hash.h", true, "main.cpp", R"(#include "robin_map.h"
int main(int count, char**) {
  tsl::robin_map<long, long> map, other;
  for (long key = 0; key < count; ++key) map[key * 7] += key;
  other = map;
  map.reserve(count);
  map.erase(map.begin(), map.find(count));
  map.erase(count + 1);
  other.insert_or_assign(count, map.at(0));
  other.clear();
  map.swap(other);
  return map == other;
}
)",
     "  }"},
}};

/// A text whose lines remember their numbers in the compiled text. A line that was typed has 0.
class EditedText {
public:
  struct Line {
    std::string text;
    uint32_t origin = 0;
  };

  EditedText(const std::string& text, std::string closingLine, std::mt19937& random)
      : closingLine_(std::move(closingLine)), random_(random) {
    for (const std::string& line : linesIn(text)) {
      lines.push_back({line, static_cast<uint32_t>(lines.size() + 1)});
      if (line.ends_with(';')) statements_.push_back(line);
    }
  }

  /// At one of the lines that have samples.
  void edit(const std::map<uint32_t, int64_t>& samples) {
    size_t at = 0;
    while (!samples.contains(lines[at].origin) || !lines[at].text.ends_with(';') || hasTwinBeside(at))
      at = random_() % lines.size();
    const auto here = lines.begin() + static_cast<ptrdiff_t>(at);
    switch (random_() % 8) {
    case 0: lines.insert(here, {statementUnlike(at)}); break;
    case 1: lines.insert(here, {{statementUnlike(at)}, {statementUnlike(at)}, {statementUnlike(at)}}); break;
    case 2: lines.insert(here, {fmt::format("// Note {}.", random_())}); break;
    case 3: lines.erase(here); break;
    case 4: *here = {statementUnlike(at)}; break;
    case 5: lines.insert(lines.begin(), {"#include <assert.h>"}); break;
    case 6: return moveOrCopyFunction(at, false);
    default: return moveOrCopyFunction(at, true);
    }
  }

  std::string text() const {
    std::string all;
    for (const Line& line : lines) all += line.text + "\n";
    return all;
  }

  std::vector<Line> lines;

private:
  static std::string codeOf(const std::string& line) {
    return line.substr(std::min(line.size(), line.find_first_not_of(' ')));
  }

  /// Nobody could tell which of two equal lines in a row was deleted.
  bool hasTwinBeside(size_t at) const {
    return codeOf(lines[at].text) == codeOf(lines[at - 1].text) ||
           codeOf(lines[at].text) == codeOf(lines[at + 1].text);
  }

  /// One of the file's own statements. Nobody could tell it from an equal one close by, so there is none.
  std::string statementUnlike(size_t at) {
    while (true) {
      const std::string& statement = statements_[random_() % statements_.size()];
      const auto near = std::span(lines)
                            .subspan(at - std::min<size_t>(at, 8))
                            .first(std::min<size_t>(16, lines.size() - at));
      if (std::ranges::none_of(near,
                               [&](const Line& line) { return codeOf(line.text) == codeOf(statement); }))
        return statement;
    }
  }

  /// The function around `at` changes places with the one before it, or gets a copy under another name above
  /// it.
  void moveOrCopyFunction(size_t at, bool isCopy) {
    const auto isEnd = [&](const Line& line) { return line.text == closingLine_; };
    const auto here = lines.begin() + static_cast<ptrdiff_t>(at);
    const auto start = std::find_if(std::reverse_iterator(here), lines.rend(), isEnd).base();
    const auto end = std::find_if(here, lines.end(), isEnd);
    if (start == lines.begin() || end == lines.end()) return;
    const auto previous = std::find_if(std::reverse_iterator(start - 1), lines.rend(), isEnd).base();
    // The end of a class or of a conditional must stay where it is.
    const auto isStructure = [&](const Line& line) {
      return line.text.starts_with('#') || line.text.ends_with("};") ||
             line.text.find_first_not_of(' ') < closingLine_.size() - 1;
    };
    if (std::any_of(isCopy ? start : previous, end, isStructure)) return;
    if (!isCopy) return void(std::rotate(previous, start, end + 1));

    std::vector<Line> copy(start, end + 1);
    for (Line& line : copy) {
      const bool mayBeHead = line.text.find_first_not_of(' ') == closingLine_.size() - 1 &&
                             line.text.find('(') != line.text.npos;
      line = {mayBeHead ? line.text.insert(line.text.find('('), "_old") : line.text};
    }
    lines.insert(start, copy.begin(), copy.end());
  }

  std::string closingLine_;
  std::mt19937& random_;
  std::vector<std::string> statements_;
};

/// Gives each instruction of the file one sample, whose weight is the number of its line. Returns the samples
/// of each line, according to addr2line.
std::map<uint32_t, int64_t> recordEveryInstruction(const Checkout& checkout, const std::string& file) {
  Binutils program(checkout.root / "app");
  PerfWriter writer;
  writer.event({}).exec(testPid, "app").map(program.mapping(0)).buildId(program.path(), program.buildId());
  std::map<uint32_t, int64_t> samples;
  std::string addresses;
  for (const auto& [address, chain] : program.chains()) addresses += fmt::format("{:x}\n", address);
  const std::vector<std::string> places =
      linesIn(outputOf({"addr2line", "-s", "-e", program.path()}, {.input = addresses}));
  for (auto place = places.begin(); const auto& [address, chain] : program.chains()) {
    const uint32_t line =
        place->starts_with(file + ":") ? std::strtoul(place->c_str() + file.size() + 1, nullptr, 10) : 0;
    ++place;
    if (line == 0) continue;
    writer.sample({.ip = address, .period = line});
    ++samples[line];
  }
  checkout.write("perf.data", writer.bytes());
  return samples;
}

struct Tallied {
  int64_t unchanged = 0, kept = 0, wrong = 0;

  void add(const Checkout& checkout, const std::string& file, const EditedText& text,
           const std::map<uint32_t, int64_t>& samples) {
    const auto samplesOf = [&](uint32_t origin) { return samples.contains(origin) ? samples.at(origin) : 0; };
    for (const EditedText::Line& line : text.lines) unchanged += samplesOf(line.origin);
    for (const Json annotations = checkout.ask({"annotate", file}); const Json& line : annotations["lines"]) {
      const uint32_t origin = text.lines.at(line["line"].get<size_t>() - 1).origin;
      const int64_t count = line["self"]["samples"];
      (count == samplesOf(origin) && line["self"]["weight"] == count * origin ? kept : wrong) += count;
    }
  }
};

void checkRandomEdits(const std::string& cCompiler, const std::string& cppCompiler) {
  const char* const wanted = std::getenv("HEATLINE_EDIT_ROUNDS");
  const int rounds = wanted != nullptr ? std::stoi(wanted) : 18;
  Tallied seen, unseen;
  for (const RealProgram& program : realPrograms) {
    CAPTURE(program.file);
    const Scratch home;
    const Checkout checkout(home);
    copy(program.folder, checkout.root);
    checkout.write(program.isCpp ? "main.cpp" : "main.c", program.main);
    checkout.shell(fmt::format("{} -O2 -g -w -no-pie {} -o app", program.isCpp ? cppCompiler : cCompiler,
                               program.arguments));
    const std::string original = contentOf(checkout.root / program.file);
    const std::map<uint32_t, int64_t> samples = recordEveryInstruction(checkout, program.file);
    REQUIRE(samples.size() > 50);

    std::mt19937 random(14);
    checkout.ask({"report"});
    for (int round = 0; round < 2 * rounds; ++round) {
      CAPTURE(round);
      EditedText text(original, program.closingLine, random);
      for (int edits = 0; edits < 3; ++edits) text.edit(samples);
      checkout.write(program.file, text.text());
      if (round < rounds) {
        seen.add(checkout, program.file, text, samples);
        REQUIRE(seen.wrong == 0);
        REQUIRE(seen.kept == seen.unchanged);
        continue;
      }
      // The file's time may be honest, set back as by `cp -p`, or older than a binary that was only linked
      // again.
      checkout.forget();
      if (round % 3 == 1) checkout.shell("touch -d 2001-01-01 " + program.file);
      if (round % 3 == 2) checkout.shell("touch app perf.data");
      unseen.add(checkout, program.file, text, samples);
    }
  }
  const auto percent = [&](int64_t part) {
    return 100 * static_cast<double>(part) / static_cast<double>(unseen.unchanged);
  };
  MESSAGE(fmt::format("unseen edits, {}: {:.3f}% of the samples on a wrong line, {:.1f}% kept", cCompiler,
                      percent(unseen.wrong), percent(unseen.kept)));
  CHECK(percent(unseen.wrong) <= 0.2);
  CHECK(percent(unseen.kept) >= 70);
}

}  // namespace

TEST_CASE("random edits to real code built with gcc, seen and unseen") { checkRandomEdits("gcc", "g++"); }

TEST_CASE("random edits to real code built with clang, seen and unseen" * doctest::test_suite("clang")) {
  // DWARF 5 has checksums, and DWARF 4 has none.
  checkRandomEdits("clang-19", "clang++-19 -gdwarf-4");
}

}  // namespace heatline::test
