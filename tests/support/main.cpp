#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "tests/support/scratch.h"

int main(int count, char** arguments) try {
  // The tests must neither read nor fill the cache of whoever runs them.
  const heatline::test::Scratch cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  return doctest::Context(count, arguments).run();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
