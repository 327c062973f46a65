#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "resolver/core/build_id.h"

namespace heatline {

/// The parts of a pasted text. Several may be present at once, as in a line of `perf script`.
struct PastedAddress {
  /// The first number that is not part of NAME+OFFSET.
  std::optional<uint64_t> number;
  /// A symbol or a binary, and the offset from its start. A lone word that is valid hex sets both `name` and
  /// `number`.
  std::string name;
  std::optional<uint64_t> offset;
  /// The offset to use if `name` is a symbol. gdb, bpftrace and perf probe write that offset in decimal.
  uint64_t symbolOffset = 0;
  /// The binary or module that the text names beside a symbol or a number.
  std::string object;
  /// The binary's build id, which sanitizer reports include.
  BuildId buildId;
};

/// Reads a number, `symbol+0x1a`, `libfoo.so+0x1234`, or a line of perf script, gdb, glibc's backtrace, a
/// sanitizer's report or a kernel oops. Throws Error if it finds none of these.
PastedAddress parsePastedAddress(std::string_view text);

}  // namespace heatline
