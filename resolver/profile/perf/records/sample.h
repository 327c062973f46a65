#pragma once

#include <optional>

#include "resolver/profile/perf/records/attr.h"
#include "resolver/profile/perf/records/record.h"

namespace heatline::perf {

/// The counter values in a sample of `perf record -e '{leader,member}:S'`.
struct CounterValues {
  Words words;
  size_t count = 0;
  /// Words per counter, and the place among them of its id.
  size_t stride = 1;
  std::optional<size_t> idPlace;

  uint64_t value(size_t index) const { return words[index * stride]; }
  uint64_t id(size_t index) const { return words[index * stride + *idPlace]; }
};

/// The user's registers and the top of the user's stack, for `--call-graph dwarf`.
struct UserState {
  bool is64Bit = false;
  /// Which registers there are, by perf's numbers.
  uint64_t mask = 0;
  Words registers;
  /// From the stack pointer up. It is shorter than was asked where the stack is.
  Words stack;
  uint64_t stackAsked = 0;

  std::optional<uint64_t> registerValue(unsigned number) const {
    if (!(mask >> number & 1)) return std::nullopt;
    return registers[std::popcount(mask & ((uint64_t{1} << number) - 1))];
  }
};

/// A view of a sample record.
struct Sample {
  Mode mode = Mode::Other;
  std::optional<uint64_t> ip;
  int32_t pid = 0;
  int32_t tid = 0;
  std::optional<uint64_t> time;
  uint64_t period = 0;
  CounterValues counters;
  Words chain;
  /// For `--call-graph lbr`: three words per open call, innermost first, of which the first is its address.
  std::optional<Words> openCalls;
  UserState user;
};

/// Fills a fresh `sample`. False if the record is too short for what the attr says it has.
bool parseSample(const Record& record, const Attr& attr, Sample& sample);

}  // namespace heatline::perf
