#include "server/sources/kept_text.h"

#include <doctest/doctest.h>

#include <deque>
#include <random>

namespace heatline::test {
namespace {

std::string randomBytes(std::mt19937& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

const KeptText& keep(std::deque<KeptText>& versions, const TextPointer& text) {
  const KeptText* earlier = versions.empty() ? nullptr : &versions.back();
  versions.emplace_back(text).pack(earlier);
  return versions.back();
}

const KeptText& keep(std::deque<KeptText>& versions, const std::string& bytes) {
  return keep(versions, std::make_shared<const SourceText>(bytes));
}

}  // namespace

TEST_CASE("each kept text comes back whole, also when earlier ones are gone") {
  std::mt19937 random(5);
  std::vector<std::string> texts{randomBytes(random, 20'000)};
  while (texts.size() < 100) {
    std::string text = texts.back();
    const size_t reach = random() % 10 == 0 ? 30'000 : 40;
    const size_t start = random() % (text.size() + 1), removed = random() % reach;
    text.replace(start, removed, randomBytes(random, random() % reach));
    texts.push_back(random() % 30 == 0 ? "" : text);
  }
  std::deque<KeptText> versions;
  for (const std::string& text : texts) keep(versions, text);
  for (const std::string& text : texts) {
    REQUIRE(versions.front().text()->bytes() == text);
    REQUIRE(versions.front().text()->md5() == SourceText(text).md5());
    versions.pop_front();
  }
}

TEST_CASE("a small edit to a long text is kept in little memory") {
  std::mt19937 random(6);
  std::string text = randomBytes(random, 2'000'000);
  std::deque<KeptText> versions;
  CHECK(keep(versions, text).bytesUsed() == text.size());
  CHECK(keep(versions, text.insert(1'000'000, "an edit")).bytesUsed() < 2'000);
}

TEST_CASE("a kept text is the same object for as long as it is held") {
  std::deque<KeptText> versions;
  TextPointer held = std::make_shared<const SourceText>("one");
  const KeptText& kept = keep(versions, held);
  CHECK(kept.text() == held);
  held.reset();
  CHECK_FALSE(kept.isHeld());
  held = kept.text();
  CHECK(kept.isHeld());
  CHECK(kept.text() == held);
}

}  // namespace heatline::test
