#include "server/sources/source_history.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "server/sources/compiled_text.h"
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

  /// The text, or "stale". Nothing but the builds tells it, as in a language without columns.
  std::string compiledBy(const std::vector<SourceStamp>& stamps) {
    const Compilation compilation{.file = {.path = path, .found = true, .stamps = stamps}};
    const auto compiled = judgeFile(path, std::array{&compilation}, history).compiled;
    return compiled->staleReason.empty() ? compiled->text->bytes() : "stale";
  }

  std::string compiledAt(const std::vector<FileTime>& times) {
    std::vector<SourceStamp> stamps(times.size());
    std::ranges::transform(times, stamps.begin(), [](FileTime time) { return SourceStamp{time}; });
    return compiledBy(stamps);
  }

  void save(const char* text) {
    history.observe(path);
    folder.write("a.c", text);
    history.observe(path);
  }

  Scratch folder;
  std::string path = folder.write("a.c", "one");
  SourceHistory history{DiskCache(folder / "cache")};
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
    return compiledBy({{.md5 = md5Of(textOf(version))}}) == textOf(version);
  };
  history.useCache(false);
  save(textOf(1).c_str());
  const TextPointer held = history.observe(path).text;
  for (size_t version = 2; version <= 1'010; ++version) save(textOf(version).c_str());
  CHECK(isKnown(1));
  CHECK_FALSE(isKnown(2));
  CHECK(isKnown(12));
  CHECK(isKnown(1'010));
}

TEST_CASE_FIXTURE(HistoryRig, "another process knows the versions of a sampled file, and of no other") {
  const FileTime built = build();
  const std::string unsampled = folder.write("notes.txt", "private");
  history.observe(unsampled);
  history.keep(path);
  folder.write("a.c", "second");

  SourceHistory later{DiskCache(folder / "cache")};
  CHECK(later.sightingsOf(unsampled).empty());
  CHECK(later.textOf(unsampled, md5Of("private")) == nullptr);
  const Compilation compilation{.file = {.path = path, .found = true, .stamps = {{built}}}};
  CHECK(judgeFile(path, std::array{&compilation}, later).compiled->text->bytes() == "one");

  SourceHistory without{DiskCache(folder / "cache")};
  without.useCache(false);
  CHECK_FALSE(judgeFile(path, std::array{&compilation}, without).compiled->staleReason.empty());
}

}  // namespace heatline::test
