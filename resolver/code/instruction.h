#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "resolver/elf/image.h"

/// Reading the control flow of x86-64 and AArch64 machine code. All addresses are ELF addresses.
namespace heatline::code {

struct Instruction {
  enum class Flow : uint8_t {
    Next,
    Call,
    Jump,
    /// A conditional jump.
    Branch,
    /// An indirect jump through the table of a switch statement, which stays in its function.
    Switch,
    Return,
    /// An instruction that always faults.
    Trap,
    Padding,
  };

  uint64_t address = 0;
  uint64_t end = 0;
  Flow flow = Flow::Next;
  /// Where a direct call or jump goes.
  std::optional<uint64_t> target;
  /// The word that an indirect call or jump reads its target from, if that word has a fixed address.
  std::optional<uint64_t> slot;
  /// The fixed address that the instruction puts into a register.
  std::optional<uint64_t> takenAddress;
};

bool canDecode(const ElfImage& image);

/// The bytes from `address` to the end of its section. They are empty unless the file has code there.
std::string_view codeFrom(const ElfImage& image, uint64_t address);

/// Returns nothing if the bytes are no instruction.
std::optional<Instruction> instructionAt(const ElfImage& image, uint64_t address);

/// Whether a uprobe at `address` is sure to fire. The kernel passes over some instructions without a word,
/// and older ones mistake some vector instructions for jumps.
bool takesUprobe(const ElfImage& image, uint64_t address);

/// Whether the instruction has a `rep` prefix, so that callgrind counts each of its turns.
bool repeats(const ElfImage& image, uint64_t address);

/// Whether a call of any kind ends at `address`, as it does at every real return address.
bool followsCall(const ElfImage& image, uint64_t address);

/// Returns a call with a `target` or `slot` whose first or last byte is at `address`. x86 code cannot be
/// decoded backwards, so the caller must check that the target makes sense.
std::optional<Instruction> directCallAround(const ElfImage& image, uint64_t address);

}  // namespace heatline::code
