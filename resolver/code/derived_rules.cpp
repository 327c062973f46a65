#include "resolver/code/derived_rules.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <vector>

#include "resolver/code/instruction.h"
#include "resolver/code/routines.h"
#include "resolver/code/x86.h"

namespace heatline::code {
namespace {

// These are DWARF's register numbers.
constexpr uint8_t x86Rbp = 6, x86Rsp = 7, armLink = 30, armSp = 31;

constexpr std::array<std::pair<ZydisRegister, uint8_t>, 6> calleeSaved{{{ZYDIS_REGISTER_RBX, 3},
                                                                        {ZYDIS_REGISTER_RBP, x86Rbp},
                                                                        {ZYDIS_REGISTER_R12, 12},
                                                                        {ZYDIS_REGISTER_R13, 13},
                                                                        {ZYDIS_REGISTER_R14, 14},
                                                                        {ZYDIS_REGISTER_R15, 15}}};

/// An x86-64 stack frame before one instruction. Each depth is a distance in bytes below the CFA.
struct FrameState {
  /// The depths at which rsp and rbp point, if they are known.
  std::optional<int64_t> stack = 8, frame;
  /// The depth at which each register of `calleeSaved` was stored, or 0.
  std::array<int64_t, calleeSaved.size()> saved{};

  std::optional<UnwindRule> rule() const {
    const std::optional<int64_t> depth = stack ? stack : frame;
    if (!depth || *depth < 8 || *depth > INT32_MAX) return std::nullopt;
    UnwindRule rule{.cfa = {stack ? x86Rsp : x86Rbp, false, static_cast<int32_t>(*depth)},
                    .returnAddress = {UnwindRule::cfaBase, true, -8}};
    for (size_t index = 0; index < saved.size(); ++index)
      if (saved[index] != 0)
        rule.restores[rule.restoreCount++] = {
            calleeSaved[index].second, {UnwindRule::cfaBase, true, static_cast<int32_t>(-saved[index])}};
    return rule;
  }

  FrameState after(const X86Instruction& instruction) const {
    const ZydisDecodedOperand &first = instruction.operands[0], &second = instruction.operands[1];
    const int64_t width = instruction.operand_width / 8;
    FrameState next = *this;
    for (size_t index = 0; index < instruction.operand_count; ++index)
      if (const ZydisDecodedOperand& operand = instruction.operands[index];
          (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0)
        next.set(operand, std::nullopt);
    switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CALL: return *this;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHFQ:
      next.stack = deeper(stack, width);
      next.save(first, next.stack);
      break;
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPFQ:
      if (registerOf(first) != ZYDIS_REGISTER_RSP || instruction.operand_count_visible == 0)
        next.stack = deeper(stack, -width);
      break;
    case ZYDIS_MNEMONIC_LEAVE: next.stack = deeper(frame, -8); break;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
      if (second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && width == 8)
        next.set(first, deeper(depthIn(registerOf(first)),
                               (instruction.mnemonic == ZYDIS_MNEMONIC_SUB ? 1 : -1) * second.imm.value.s));
      break;
    case ZYDIS_MNEMONIC_LEA:
      if (width == 8) next.set(first, depthOf(second));
      break;
    case ZYDIS_MNEMONIC_MOV:
      next.set(first, depthIn(registerOf(second)));
      next.save(second, depthOf(first));
      break;
    default: break;
    }
    return next;
  }

private:
  static ZydisRegister registerOf(const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? operand.reg.value : ZYDIS_REGISTER_NONE;
  }

  static std::optional<int64_t> deeper(std::optional<int64_t> depth, int64_t bytes) {
    return depth ? std::optional(*depth + bytes) : std::nullopt;
  }

  std::optional<int64_t> depthIn(ZydisRegister name) const {
    return name == ZYDIS_REGISTER_RSP ? stack : name == ZYDIS_REGISTER_RBP ? frame : std::nullopt;
  }

  /// The depth of a memory operand.
  std::optional<int64_t> depthOf(const ZydisDecodedOperand& operand) const {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.index != ZYDIS_REGISTER_NONE)
      return std::nullopt;
    return deeper(depthIn(operand.mem.base), -operand.mem.disp.value);
  }

  void set(const ZydisDecodedOperand& operand, std::optional<int64_t> depth) {
    const ZydisRegister whole =
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, registerOf(operand));
    if (whole == ZYDIS_REGISTER_RSP) stack = depth;
    if (whole == ZYDIS_REGISTER_RBP) frame = depth;
  }

  /// Only the first store of a register holds the caller's value.
  void save(const ZydisDecodedOperand& operand, std::optional<int64_t> depth) {
    for (size_t index = 0; index < saved.size(); ++index)
      if (calleeSaved[index].first == registerOf(operand) && saved[index] == 0 && depth <= stack)
        saved[index] = depth.value_or(0);
  }
};

/// Follows all paths through `code` from its first address. Returns no rows if they contradict each other.
DerivedRules::Rows rowsOf(const ElfImage& image, AddressRange code, const FrameState& atEntry) {
  using Flow = Instruction::Flow;
  std::map<uint64_t, std::pair<FrameState, uint64_t>> reached;
  std::vector<std::pair<uint64_t, FrameState>> pending{{code.low, atEntry}};
  while (!pending.empty()) {
    const auto [address, state] = pending.back();
    pending.pop_back();
    if (const auto known = reached.find(address); known != reached.end()) {
      if (known->second.first.stack != state.stack) return {};
      continue;
    }
    const auto instruction = code.contains(address) ? instructionAt(image, address) : std::nullopt;
    const auto decoded = instruction ? decodeX86(codeFrom(image, address)) : std::nullopt;
    if (!decoded) continue;
    reached[address] = {state, instruction->end};
    const Flow flow = instruction->flow;
    if (flow == Flow::Return && state.stack.value_or(8) != 8) return {};
    if (instruction->target && flow != Flow::Call) pending.emplace_back(*instruction->target, state);
    if (flow == Flow::Next || flow == Flow::Call || flow == Flow::Branch || flow == Flow::Padding)
      pending.emplace_back(instruction->end, state.after(*decoded));
  }
  DerivedRules::Rows rows;
  for (const auto& [address, row] : reached) {
    rows[address] = row.first.rule();
    rows[row.second] = std::nullopt;
  }
  return rows;
}

std::optional<UnwindRule> ruleIn(const DerivedRules::Rows& rows, uint64_t address) {
  const auto after = rows.upper_bound(address);
  return after != rows.begin() ? std::prev(after)->second : std::nullopt;
}

}  // namespace

std::optional<UnwindRule> ruleOfStub(const ElfImage& image, uint64_t address) {
  const auto stub = pltStubAt(image, address);
  if (!stub) return std::nullopt;
  // The first stub of .plt calls the dynamic linker, and is entered from the others.
  const Section& section = *image.codeSectionAt(address);
  const bool isHeader = section.name == ".plt" && stub->low == section.address;
  if (image.machine() == EM_AARCH64)
    return isHeader ? std::nullopt : std::optional(UnwindRule{.cfa = {armSp}, .returnAddress = {armLink}});
  // The stubs have pushed their number, unless they pass it in r11 for the header to push, as mold's do.
  const bool hasNumberOnStack = isHeader && codeFrom(image, stub->low).starts_with("\xff\x35");
  FrameState state{.stack = hasNumberOnStack ? 16 : 8};
  // A stub runs straight through: until its target is bound, its first jump leads to the next instruction.
  for (uint64_t at = stub->low; const auto instruction = decodeX86(codeFrom(image, at));) {
    at += instruction->length;
    if (at > address) return state.rule();
    state = state.after(*instruction);
  }
  return std::nullopt;
}

std::optional<UnwindRule> ruleOfSignalReturn(const ElfImage& image, uint64_t address) {
  using namespace std::string_view_literals;
  const std::string_view code = codeFrom(image, address);
  UnwindRule rule{.signalFrame = true};
  if (image.machine() == EM_X86_64 && (code.starts_with("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv) ||
                                       code.starts_with("\xb8\x0f\0\0\0\x0f\x05"sv))) {
    // The stack holds a ucontext, which has these registers from byte 40 on, and then rsp and rip.
    int32_t offset = 40;
    for (const uint8_t number : {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2}) {
      rule.restores[rule.restoreCount++] = {number, {x86Rsp, true, offset}};
      offset += 8;
    }
    rule.cfa = {x86Rsp, true, offset};
    rule.returnAddress = {x86Rsp, true, offset + 8};
    return rule;
  }
  if (image.machine() == EM_AARCH64 && code.starts_with("\x68\x11\x80\xd2\x01\0\0\xd4"sv)) {
    // The stack holds a siginfo and a ucontext, with x0 to x30 from byte 312 on, and then sp and pc.
    const auto stored = [](int32_t number) { return UnwindRule::Value{armSp, true, 312 + 8 * number}; };
    for (uint8_t number = 19; number <= armLink; ++number)
      rule.restores[rule.restoreCount++] = {number, stored(number)};
    rule.cfa = stored(armSp);
    rule.returnAddress = stored(armSp + 1);
    return rule;
  }
  return std::nullopt;
}

std::optional<UnwindRule> DerivedRules::at(uint64_t address) {
  constexpr uint64_t longestFunction = 1 << 16;
  const Symbol* symbol = image_.machine() == EM_X86_64 ? symbols_.at(address) : nullptr;
  // Some assemblers make a local symbol of every label, so a function starts only at another kind of symbol.
  while (symbol != nullptr && !symbol->hasSize && !symbol->isGlobal &&
         address - symbol->address < longestFunction)
    symbol = symbols_.at(symbol->address - 1);
  // A cold part is entered with the frame of its function.
  if (symbol == nullptr || symbol->name.find(".cold") != std::string_view::npos) return std::nullopt;
  const uint64_t end =
      std::min(symbol->hasSize ? symbol->end : UINT64_MAX, symbol->address + longestFunction);
  const auto [function, isNew] = functions_.try_emplace(symbol->address);
  if (isNew) function->second = rowsOf(image_, {symbol->address, end}, {});
  return ruleIn(function->second, address);
}

}  // namespace heatline::code
