#pragma once

#include <optional>

#include "resolver/profile/perf/records/attr.h"
#include "resolver/profile/perf/records/record.h"

namespace heatline::perf {

/// The counter values in a sample of `perf record -e '{leader,member}:S'`.
struct CounterValues {
  Words words;
  size_t count = 0;
  /// The number of words per counter, and the index of the id among those words.
  size_t stride = 1;
  std::optional<size_t> idPlace;

  uint64_t value(size_t index) const { return words[index * stride]; }
  uint64_t id(size_t index) const { return words[index * stride + *idPlace]; }
};

/// The user-space registers and stack copy that `--call-graph dwarf` records.
struct UserState {
  bool is64Bit = false;
  /// A bit mask of the recorded registers, in perf's numbering.
  uint64_t mask = 0;
  Words registers;
  /// The copy starts at the stack pointer. It is shorter than `stackAsked` if the stack ends sooner.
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
  /// A tracepoint's fields, or what a BPF program wrote.
  Words raw;
  /// The `--call-graph lbr` stack, innermost first. Each call has three words, starting with its address.
  std::optional<Words> openCalls;
  UserState user;
};

/// Fills a default-constructed `sample`. Returns false if the record is too short for the attr's fields.
bool parseSample(const Record& record, const Attr& attr, Sample& sample);

}  // namespace heatline::perf
