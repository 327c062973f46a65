#include "server/sources/disk_cache.h"

#include <doctest/doctest.h>

#include <random>
#include <thread>

#include "tests/support/scratch.h"

namespace heatline::test {
namespace {

void storeIn(const DiskCache& cache, const std::string& bytes, int64_t time = 1,
             const std::string& path = "/src/a.c") {
  const FileTime at{std::chrono::seconds(time)};
  cache.store(path, {md5Of(bytes), at, at, at}, SourceText(bytes));
}

/// It does not compress.
std::string randomText(unsigned seed, size_t size) {
  std::mt19937 random(seed);
  std::string text(size, '\0');
  for (char& byte : text) byte = static_cast<char>(random());
  return text;
}

}  // namespace

TEST_CASE("the cache gives back what was stored, in a folder that is closed to others") {
  const Scratch home;
  const DiskCache cache(home / "deep/heatline");
  CHECK(cache.load(md5Of("one")) == nullptr);
  storeIn(cache, "one", 1);
  storeIn(cache, "two", 2);
  storeIn(cache, "one", 3, "/other/a.c");
  CHECK(status(home / "deep/heatline").permissions() == std::filesystem::perms::owner_all);
  CHECK(cache.load(md5Of("one"))->bytes() == "one");
  CHECK(cache.sightingsOf("/src/a.c").size() == 2);
  CHECK(cache.usage().texts == 2);

  const Sighting seen = cache.sightingsOf("/other/a.c").at(0);
  cache.store("/other/a.c", {seen.md5, seen.modified, seen.statusChanged, seen.until + std::chrono::hours(1)},
              SourceText("one"));
  REQUIRE(cache.sightingsOf("/other/a.c").size() == 1);
  CHECK(cache.sightingsOf("/other/a.c")[0].until == seen.until + std::chrono::hours(1));

  home.write("deep/heatline/not-ours", "x");
  cache.clear();
  CHECK(cache.usage().bytes == 0);
  CHECK(cache.sightingsOf("/src/a.c").empty());
  CHECK(exists(home / "deep/heatline/not-ours"));
}

TEST_CASE("a damaged entry is not there, and is mended when its text is seen again") {
  const Scratch home;
  const DiskCache cache(home / "heatline");
  const std::string text = randomText(1, 300);
  storeIn(cache, text);
  const std::filesystem::path entry =
      std::filesystem::directory_iterator(home / "heatline/sources-1/texts")->path();
  const std::string whole = contentOf(entry);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    home.write(entry, at % 2 == 0 ? damaged : whole.substr(0, at));
    const TextPointer loaded = cache.load(md5Of(text));
    REQUIRE((loaded == nullptr || loaded->bytes() == text));
  }
  storeIn(cache, text);
  CHECK(cache.load(md5Of(text)) != nullptr);
}

TEST_CASE("a cache that cannot be written holds nothing") {
  const Scratch home;
  for (const std::filesystem::path& folder :
       {home.write("file", "x") / "heatline", std::filesystem::path()}) {
    const DiskCache cache(folder);
    storeIn(cache, "one");
    CHECK(cache.load(md5Of("one")) == nullptr);
    CHECK(cache.sightingsOf("/src/a.c").empty());
  }
}

TEST_CASE("past its limit, the cache drops the texts that were used longest ago") {
  constexpr size_t size = 30'000, limit = 10 * size;
  const Scratch home;
  const DiskCache cache(home / "heatline", limit);
  for (unsigned seed = 0; seed < 30; ++seed) {
    storeIn(cache, randomText(seed, size), seed);
    // File times move in ticks.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    REQUIRE(cache.load(md5Of(randomText(0, size))) != nullptr);
    REQUIRE(cache.usage().bytes <= limit);
  }
  CHECK(cache.load(md5Of(randomText(1, size))) == nullptr);
  CHECK(cache.load(md5Of(randomText(29, size))) != nullptr);
  CHECK(cache.sightingsOf("/src/a.c").size() == cache.usage().texts);
}

}  // namespace heatline::test
