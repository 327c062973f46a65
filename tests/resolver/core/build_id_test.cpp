#include "resolver/core/build_id.h"

#include <doctest/doctest.h>

namespace heatline {

TEST_CASE("a build id matches its copy that perf padded to 20 bytes") {
  const BuildId md5 = BuildId::fromHex("00112233445566778899AABBCCDDEEFF");
  CHECK(md5.matches(BuildId::fromHex("00112233445566778899aabbccddeeff00000000")));
  CHECK_FALSE(md5.matches(BuildId::fromHex("00112233445566778899aabbccddeeff00000001")));
}

TEST_CASE("a missing build id matches nothing") {
  CHECK(BuildId::fromBytes(std::string(20, '\0')).empty());
  CHECK(BuildId::fromHex("not hex!").empty());
  CHECK_FALSE(BuildId().matches(BuildId()));
}

}  // namespace heatline
