#include "resolver/support/address_buckets.h"

#include <doctest/doctest.h>

#include <random>

namespace heatline {

TEST_CASE("buckets find what counting finds, however the addresses are spread") {
  struct Row {
    uint64_t address;
  };
  std::mt19937_64 random(5);
  for (int round = 0; round < 300; ++round) {
    const uint64_t base = round % 3 == 0 ? random() : 0;
    const auto someAddress = [&] {
      const uint64_t bits = round % 2 == 0 ? round % 64 : random() % 64;
      return base + (random() >> bits);
    };
    std::vector<Row> rows(random() % 60);
    for (Row& row : rows) row.address = someAddress();
    std::ranges::sort(rows, {}, &Row::address);
    const AddressBuckets<Row, &Row::address> buckets(rows);

    std::vector<uint64_t> asked{0, UINT64_MAX, someAddress()};
    for (const Row& row : rows) asked.insert(asked.end(), {row.address - 1, row.address, row.address + 1});
    for (const uint64_t address : asked)
      REQUIRE(std::ssize(buckets.upTo(address)) ==
              std::ranges::count_if(rows, [&](const Row& row) { return row.address <= address; }));
  }
}

}  // namespace heatline
