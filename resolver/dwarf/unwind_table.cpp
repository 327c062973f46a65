#include "resolver/dwarf/unwind_table.h"

#include <dwarf.h>

#include <array>
#include <span>
#include <vector>

#include "resolver/support/error.h"

namespace heatline::dwarf {
namespace {

constexpr int x86InstructionPointer = 16;

/// Reduces a DWARF expression to an UnwindRule::Value. That covers realigned stacks, signal frames, PLT
/// stubs, whose rule depends on the address alone, and OpenSSL's assembly, which keeps the CFA behind an
/// array.
class Reduction {
public:
  explicit Reduction(std::optional<uint64_t> instructionPointer) : instructionPointer_(instructionPointer) {}

  /// With `isPlace`, the expression says where the value is kept, unless it ends in DW_OP_stack_value.
  std::optional<UnwindRule::Value> of(std::span<const Dwarf_Op> operations, bool isPlace) {
    stack_.clear();
    for (const Dwarf_Op& operation : operations) {
      const bool inRegister = operation.atom == DW_OP_regx;
      if (inRegister) stack_.push_back({static_cast<uint8_t>(operation.number)});
      if (inRegister || operation.atom == DW_OP_stack_value)
        isPlace = false;
      else if (!apply(operation))
        return std::nullopt;
    }
    if (stack_.empty() || (isPlace && !apply({.atom = DW_OP_deref}))) return std::nullopt;
    const Term& top = stack_.back();
    const auto offset = static_cast<int32_t>(top.offset), addend = static_cast<int32_t>(top.addend);
    if (!top.base || static_cast<uint64_t>(offset) != top.offset ||
        static_cast<uint64_t>(addend) != top.addend)
      return std::nullopt;
    return UnwindRule::Value{*top.base, top.load, offset, addend, top.index, top.scale};
  }

private:
  struct Term {
    std::optional<uint8_t> base;
    uint64_t offset = 0;
    bool load = false;
    uint64_t addend = 0;
    uint8_t index = 0, scale = 0;

    bool isConstant() const { return !base && scale == 0 && !load; }
    bool isRegister() const { return base && offset == 0 && scale == 0 && !load; }
  };

  bool push(Term term) {
    stack_.push_back(term);
    return true;
  }

  bool pushRegister(uint64_t number, uint64_t offset) {
    if (number == x86InstructionPointer && instructionPointer_)
      return push({{}, *instructionPointer_ + offset});
    return number < UnwindRule::cfaBase && push({static_cast<uint8_t>(number), offset});
  }

  bool apply(const Dwarf_Op& operation) {
    const uint8_t atom = operation.atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
      return push({{}, static_cast<uint64_t>(atom - DW_OP_lit0)});
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts) return push({{}, operation.number});
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
      return pushRegister(atom - DW_OP_breg0, operation.number);
    if (atom == DW_OP_bregx) return pushRegister(operation.number, operation.number2);
    if (atom == DW_OP_call_frame_cfa) return push({UnwindRule::cfaBase});
    if (atom == DW_OP_plus_uconst) return push({{}, operation.number}) && combine(DW_OP_plus);
    if (atom == DW_OP_deref) return !stack_.empty() && !std::exchange(stack_.back().load, true);
    return combine(atom);
  }

  bool combine(uint8_t atom) {
    if (stack_.size() < 2) return false;
    const Term right = stack_.back();
    stack_.pop_back();
    Term& left = stack_.back();
    if (atom == DW_OP_plus && !right.base && !right.load && right.scale != 0 && !left.load &&
        left.scale == 0) {
      left = {left.base, left.offset + right.offset, false, 0, right.index, right.scale};
      return true;
    }
    if (!right.isConstant()) return false;
    if (atom == DW_OP_plus || atom == DW_OP_minus) {
      (left.load ? left.addend : left.offset) += atom == DW_OP_plus ? right.offset : -right.offset;
      return true;
    }
    if (atom == DW_OP_mul && left.isRegister() && right.offset <= UINT8_MAX) {
      left = {.index = *left.base, .scale = static_cast<uint8_t>(right.offset)};
      return true;
    }
    if (!left.isConstant()) return false;
    switch (atom) {
    case DW_OP_and: left.offset &= right.offset; return true;
    case DW_OP_shl: left.offset <<= right.offset % 64; return true;
    case DW_OP_ge: left.offset = left.offset >= right.offset ? 1 : 0; return true;
    default: return false;
    }
  }

  std::optional<uint64_t> instructionPointer_;
  /// It is shared, to spare an allocation for each rule.
  static thread_local inline std::vector<Term> stack_;
};

/// The registers whose values in the caller may be needed.
std::span<const uint8_t> restoredRegisters(uint16_t machine, bool isSignalFrame) {
  // Assembly that a signal interrupts may have its CFA in any register.
  static constexpr std::array<uint8_t, 15> allOfX86{0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15};
  if (machine == EM_X86_64 && isSignalFrame) return allOfX86;
  static constexpr std::array<uint8_t, 6> x86{3, 6, 12, 13, 14, 15};
  // The link register is included because a signal may interrupt a leaf function, which does not save it.
  static constexpr std::array<uint8_t, 12> arm{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30};
  return machine == EM_X86_64 ? std::span<const uint8_t>(x86) : arm;
}

std::optional<UnwindRule> ruleFrom(Dwarf_Frame* frame, uint16_t machine, uint64_t address) {
  Reduction reduction(machine == EM_X86_64 ? std::optional(address) : std::nullopt);
  UnwindRule rule;
  const int returnRegister = dwarf_frame_info(frame, nullptr, nullptr, &rule.signalFrame);
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* operations = nullptr;
  size_t count = 0;

  if (returnRegister < 0 ||
      dwarf_frame_register(frame, returnRegister, room.data(), &operations, &count) != 0)
    return std::nullopt;
  // Without operations, a null pointer means "unchanged" and any other "undefined".
  rule.outermost = count == 0 && operations != nullptr;
  if (rule.outermost) return rule;
  const auto returnAddress = count == 0 ? UnwindRule::Value{static_cast<uint8_t>(returnRegister)}
                                        : reduction.of({operations, count}, true);
  if (!returnAddress || dwarf_frame_cfa(frame, &operations, &count) != 0) return std::nullopt;
  const auto cfa = reduction.of({operations, count}, false);
  if (!cfa || cfa->base == UnwindRule::cfaBase) return std::nullopt;
  rule.returnAddress = *returnAddress;
  rule.cfa = *cfa;

  for (const uint8_t number : restoredRegisters(machine, rule.signalFrame))
    if (dwarf_frame_register(frame, number, room.data(), &operations, &count) == 0 && count > 0)
      if (const auto value = reduction.of({operations, count}, true))
        rule.restores[rule.restoreCount++] = {number, *value};
  return rule;
}

}  // namespace

UnwindTable::UnwindTable(const ElfImage& runtime, const DebugSections* debug)
    : machine_(runtime.machine()),
      elf_(runtime.newHandle()),
      ehFrame_(runtime.hasCode() ? dwarf_getcfi_elf(elf_.get()) : nullptr, dwarf_cfi_end),
      debug_(debug) {}

Dwarf_CFI* UnwindTable::debugFrame() {
  if (const DebugSections* debug = std::exchange(debug_, nullptr)) {
    if (debug->image().section(".debug_frame") == nullptr &&
        debug->image().section(".zdebug_frame") == nullptr)
      return nullptr;
    try {
      debug->inflate(DebugSections::Need::Unwinding);
      debugHandle_.emplace(*debug);
    } catch (const Error&) {
      return nullptr;  // The profile reader counts the stacks that end for lack of a rule.
    }
  }
  return debugHandle_ ? dwarf_getcfi(debugHandle_->get()) : nullptr;
}

std::optional<UnwindRule> UnwindTable::at(ElfAddress address, uint64_t* end) {
  if (machine_ != EM_X86_64 && machine_ != EM_AARCH64) return std::nullopt;
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(ehFrame_.get(), raw(address), &frame) != 0 &&
      dwarf_cfi_addrframe(debugFrame(), raw(address), &frame) != 0)
    return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, free);
  dwarf_frame_info(frame, nullptr, end, nullptr);
  return ruleFrom(frame, machine_, raw(address));
}

}  // namespace heatline::dwarf
