#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "resolver/core/build_id.h"

namespace heatline {

/// What a pasted text holds. Several parts may be there, as in a line of `perf script`.
struct PastedAddress {
  /// The first that stands by itself.
  std::optional<uint64_t> number;
  /// A symbol or a binary, and the distance from its start. A lone word is both a name and, if it can be
  /// read so, a number.
  std::string name;
  std::optional<uint64_t> offset;
  /// The same distance, should `name` be a symbol. gdb, bpftrace and perf probe write it in decimal.
  uint64_t symbolOffset = 0;
  /// The binary or module that the text names beside a symbol or a number.
  std::string object;
  /// That binary's, which sanitizers add.
  BuildId buildId;
};

/// Reads a number, `symbol+0x1a`, `libfoo.so+0x1234`, or a line of perf script, gdb, glibc's backtrace, a
/// sanitizer's report or a kernel oops. Throws Error if it finds none of these.
PastedAddress parsePastedAddress(std::string_view text);

}  // namespace heatline
