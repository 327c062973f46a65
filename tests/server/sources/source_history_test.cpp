#include "server/sources/source_history.h"

#include <doctest/doctest.h>

#include "server/sources/landmarks.h"
#include "tests/support/scratch.h"

namespace heatline::test {
namespace {

struct HistoryRig {
  /// Now, by the clock of files, once it has moved on from all that has happened.
  FileTime tick() const {
    const FileTime start = std::chrono::system_clock::now();
    while (true)
      if (const FileTime time = identityOf(folder.write("clock", "x"))->modified; time > start) return time;
  }

  /// The time of a build that has a tick to itself.
  FileTime build() const {
    const FileTime time = tick();
    tick();
    return time;
  }

  /// The text, or "stale".
  std::string compiledAt(const std::vector<FileTime>& times) {
    SourceFile file{path, true};
    for (const FileTime time : times) file.builds.push_back({time});
    const CompiledText compiled = history.compiledTextOf(file);
    return compiled.staleReason.empty() ? compiled.text->bytes() : "stale";
  }

  void save(const char* text) {
    history.observe(path);
    folder.write("a.c", text);
    history.observe(path);
  }

  Scratch folder;
  std::string path = folder.write("a.c", "one");
  SourceHistory history;
};

}  // namespace

TEST_CASE_FIXTURE(HistoryRig, "each build has the version that was on disk at its time") {
  const FileTime first = build();
  save("second");
  const FileTime second = build();
  save("the third");
  CHECK(compiledAt({first}) == "one");
  CHECK(compiledAt({second}) == "second");
  CHECK(compiledAt({build()}) == "the third");
  CHECK(compiledAt({first - std::chrono::hours(1)}) == "stale");
  CHECK(compiledAt({first, second}) == "stale");
}

TEST_CASE_FIXTURE(HistoryRig, "a version that came and went between two looks is not guessed") {
  history.observe(path);
  folder.write("a.c", "unseen");
  const FileTime built = build();
  folder.write("a.c", "one");
  CHECK(compiledAt({built}) == "stale");
}

TEST_CASE_FIXTURE(HistoryRig, "an older file that is moved into place after the build was not compiled") {
  const std::filesystem::path backup = folder.write("a.c.orig", "backup");
  history.observe(path);
  const FileTime built = build();
  rename(backup, std::filesystem::path(path));
  CHECK(compiledAt({built}) == "stale");
}

TEST_CASE_FIXTURE(HistoryRig, "a binary whose clock runs ahead keeps its text through later edits") {
  const FileTime built = build() + std::chrono::hours(1);
  CHECK(compiledAt({built}) == "one");
  save("second");
  CHECK(compiledAt({built}) == "one");
  CHECK(compiledAt({built + std::chrono::seconds(5)}) == "second");
}

TEST_CASE_FIXTURE(HistoryRig, "past 1,000 versions, the oldest that nobody holds are forgotten") {
  const auto textOf = [](size_t version) { return std::string(version, 'x'); };
  const auto isKnown = [&](size_t version) {
    SourceFile file{path, true};
    file.builds.push_back({.md5 = SourceText(textOf(version)).md5()});
    const CompiledText compiled = history.compiledTextOf(file);
    return compiled.staleReason.empty() && compiled.text->bytes() == textOf(version);
  };
  save(textOf(1).c_str());
  const TextPointer held = history.observe(path);
  for (size_t version = 2; version <= 1'010; ++version) save(textOf(version).c_str());
  CHECK(isKnown(1));
  CHECK_FALSE(isKnown(2));
  CHECK(isKnown(12));
  CHECK(isKnown(1'010));
}

TEST_CASE("a function that starts on another line shows that a text is not the compiled one") {
  const SourceText text(
      "// Top.\n"
      "static int\n"
      "area (int side)\n"
      "{\n"
      "  return twice(side);\n"
      "}\n"
      "GETTER(width)\n"
      "getter(height)\n"
      "struct Box {\n"
      "  int volume() const {\n"
      "    return width(this) * height(this);\n"
      "  }\n"
      "};\n");
  const auto hasMoved = [&](uint32_t line, const char* name) {
    return movedLandmark({.landmarks = {{line, name}}}, text) == name;
  };
  CHECK_FALSE(hasMoved(3, "area"));
  CHECK_FALSE(hasMoved(10, "volume"));
  for (const uint32_t line : {1, 2, 4, 5, 40}) CHECK(hasMoved(line, "area"));
  CHECK(hasMoved(11, "volume"));
  // Those that macros write, or that are only called here.
  CHECK_FALSE(hasMoved(7, "width"));
  CHECK_FALSE(hasMoved(8, "height"));
  CHECK_FALSE(hasMoved(1, "twice"));
}

TEST_CASE("a function that the compiler names is no proof that a text has changed") {
  const auto hasMoved = [](const char* name, const char* source) {
    return !movedLandmark({.landmarks = {{1, name}}}, SourceText(source)).empty();
  };
  CHECK_FALSE(hasMoved("operator()", "  auto one = [] { return 1; };\n  int operator()(int x) const {\n"));
  CHECK_FALSE(hasMoved("operator==", "  bool operator ==(Box) {\n  bool operator==(Bag) {\n"));
  CHECK_FALSE(hasMoved("clone", "#[derive(Clone)]\nstruct Box;\n  fn clone(&self) -> Self {\n"));
  CHECK(hasMoved("operators", "  int x;\n  int operators(int x) {\n"));
}

}  // namespace heatline::test
