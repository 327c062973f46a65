#pragma once

#include <array>
#include <cstdint>

namespace heatline {

/// How to get from one instruction's registers to its caller's. Registers have their DWARF numbers.
struct UnwindRule {
  /// As a base: the canonical frame address, which is the caller's stack pointer.
  static constexpr uint8_t cfaBase = 0xff;

  /// base + offset, or the word stored there.
  struct Value {
    uint8_t base = cfaBase;
    bool load = false;
    int32_t offset = 0;
  };
  struct Restore {
    uint8_t number;
    Value value;
  };

  Value cfa;
  Value returnAddress;
  /// Callee-saved registers that this frame has moved; the others keep their values.
  std::array<Restore, 12> restores{};
  uint8_t restoreCount = 0;
  /// The thread's first frame, which has no caller.
  bool outermost = false;
  /// The caller was interrupted by a signal: its address is an instruction's, not a return address.
  bool signalFrame = false;
};

}  // namespace heatline
