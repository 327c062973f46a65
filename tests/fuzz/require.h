#pragma once

#include <cstdio>
#include <cstdlib>

namespace heatline::fuzz {

/// Aborting makes libFuzzer save the input.
inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken rule: %s\n", rule);
  std::abort();
}

}  // namespace heatline::fuzz
