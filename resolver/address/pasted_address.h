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
  /// Whether the text shows that it holds a return address.
  bool isReturnAddress = false;
  /// Whether `name` is a function that was inlined, so that `offset` counts from the function around it.
  bool isInlined = false;

  /// What gdb prints beside a frame's address, which is of a process that loaded the code who knows where.
  struct DebuggerFrame {
    /// Each may be empty.
    std::string function, file;
    uint32_t line = 0;
  };
  std::optional<DebuggerFrame> frame;

  /// The mapping that the kernel names when a process crashes at `number`.
  struct Fault {
    uint64_t start = 0, size = 0;
    /// Kernels from 6.9 on print the instruction's offset in the file.
    std::optional<uint64_t> fileOffset;
  };
  std::optional<Fault> fault;
};

/// Reads a number, `symbol+0x1a`, `libfoo.so+0x1234`, or a line of perf script, gdb, glibc's backtrace, a
/// sanitizer's report, a kernel oops or the kernel's report of a crash. Throws Error if it finds none of
/// these.
PastedAddress parsePastedAddress(std::string_view text);

/// Reads a sanitizer's symbolized frame, "#2 0x56222ba012fa in main /src/x.c:13:5", as a debugger's.
std::optional<PastedAddress> parseSymbolizedFrame(std::string_view text);

}  // namespace heatline
