#pragma once

#include <cstddef>

/// Past these a profile is refused. They are set above real use, and stated in docs/formats.md.
namespace heatline::limits {

constexpr size_t stackDepth = 65'536;
constexpr size_t events = 16'384;
constexpr size_t threads = 4'000'000;
constexpr size_t objects = 1'000'000;
constexpr size_t locations = 20'000'000;
constexpr size_t stacks = 50'000'000;
constexpr size_t tallies = 50'000'000;

}  // namespace heatline::limits
