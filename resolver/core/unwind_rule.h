#pragma once

#include <array>
#include <cstdint>

namespace heatline {

/// Describes how to recover the caller's registers at one instruction. Registers use DWARF numbers.
struct UnwindRule {
  /// The Value::base that means the canonical frame address (CFA), which is the caller's stack pointer.
  static constexpr uint8_t cfaBase = 0xff;

  /// Evaluates to base + index * scale + offset or, if `load` is set, to the word stored at that address plus
  /// `addend`.
  struct Value {
    uint8_t base = cfaBase;
    bool load = false;
    int32_t offset = 0;
    int32_t addend = 0;
    uint8_t index = 0;
    uint8_t scale = 0;
  };
  struct Restore {
    uint8_t number;
    Value value;
  };

  Value cfa;
  Value returnAddress;
  /// Callee-saved registers that this frame has moved; the others keep their values.
  std::array<Restore, 15> restores{};
  uint8_t restoreCount = 0;
  /// Whether this is the thread's outermost frame, which has no caller.
  bool outermost = false;
  /// The caller was interrupted by a signal: its address is an instruction's, not a return address.
  bool signalFrame = false;
};

}  // namespace heatline
