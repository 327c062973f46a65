#include "resolver/code/jump_tables.h"

#include <algorithm>
#include <map>

#include "resolver/code/x86.h"

namespace heatline::code {
namespace {

struct JumpTable {
  /// Whether it holds 32-bit distances from its own start, and not addresses.
  bool isRelative = false;
  std::vector<DisassembledInstruction*> jumps;
};

/// The table of `jmp *table(,%rax,8)`.
std::optional<uint64_t> absoluteTableOf(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operand.mem.base != ZYDIS_REGISTER_NONE ||
      operand.mem.scale != 8)
    return std::nullopt;
  return operand.mem.disp.value;
}

/// The table of `lea table(%rip),%rdx; …; add %rdx,%rax; jmp *%rax`. `before` ends with the addition.
std::optional<uint64_t> relativeTableOf(const ElfImage& image,
                                        std::span<const DisassembledInstruction> before) {
  const auto addition = before.empty() ? std::nullopt : decodeX86(codeFrom(image, before.back().address));
  if (!addition || addition->mnemonic != ZYDIS_MNEMONIC_ADD ||
      addition->operands[1].type != ZYDIS_OPERAND_TYPE_REGISTER)
    return std::nullopt;
  for (auto earlier = before.rbegin(); earlier != before.rend(); ++earlier)
    if (earlier->takenAddress && decodeX86(codeFrom(image, earlier->address))->operands[0].reg.value ==
                                     addition->operands[1].reg.value)
      return earlier->takenAddress;
  return std::nullopt;
}

/// A table has no recorded size. It ends at the next one, or with an entry that leads to no instruction.
std::vector<uint64_t> casesIn(uint64_t table, uint64_t end, bool isRelative, const ElfImage& image,
                              std::span<const DisassembledInstruction> instructions) {
  constexpr uint64_t mostEntries = 4096;
  const auto section = std::ranges::find_if(
      image.sections(), [&](const Section& in) { return in.address != 0 && in.contains(table); });
  const size_t size = isRelative ? 4 : 8;
  std::vector<uint64_t> cases;
  for (uint64_t at = table; section != image.sections().end() && at < end && at - table < mostEntries * size;
       at += size) {
    const uint64_t entry = image.numberAt(section->bytes, at - section->address, size).value_or(0);
    const uint64_t target = isRelative ? table + static_cast<int32_t>(entry) : entry;
    if (std::ranges::binary_search(instructions, target, {}, &Instruction::address)) cases.push_back(target);
    // A rare case may lie in the function's cold part.
    else if (image.codeSectionAt(target) == nullptr ||
             (target > instructions.front().address && target < instructions.back().end))
      break;
  }
  std::ranges::sort(cases);
  cases.erase(std::unique(cases.begin(), cases.end()), cases.end());
  return cases;
}

}  // namespace

void readJumpTables(const ElfImage& image, std::span<DisassembledInstruction> instructions) {
  std::map<uint64_t, JumpTable> tables;
  for (size_t index = 0; index < instructions.size(); ++index) {
    DisassembledInstruction& jump = instructions[index];
    if ((jump.flow != Instruction::Flow::Switch && jump.flow != Instruction::Flow::Jump) || jump.target)
      continue;
    const auto absolute = absoluteTableOf(decodeX86(codeFrom(image, jump.address))->operands[0]);
    if (const auto table = absolute ? absolute : relativeTableOf(image, instructions.first(index))) {
      tables[*table].isRelative = !absolute;
      tables[*table].jumps.push_back(&jump);
    }
  }
  for (auto table = tables.begin(); table != tables.end(); ++table) {
    const uint64_t end = std::next(table) != tables.end() ? std::next(table)->first : UINT64_MAX;
    const std::vector<uint64_t> cases =
        casesIn(table->first, end, table->second.isRelative, image, instructions);
    for (DisassembledInstruction* jump : table->second.jumps) jump->cases = cases;
  }
}

}  // namespace heatline::code
