#include "resolver/code/disassembly.h"

#include <elf.h>

#include <algorithm>
#include <bit>
#include <map>
#include <span>

#include "resolver/code/jump_tables.h"
#include "resolver/code/llvm_disassembler.h"
#include "resolver/code/x86.h"

namespace heatline::code {
namespace {

/// Scalar code also keeps its values in vector registers, so the narrowest operand tells. It copies and
/// clears whole registers too, and changes a sign or chooses with a mask, so those instructions do not count.
uint16_t vectorBitsOf(const X86Instruction& instruction) {
  uint16_t narrowest = UINT16_MAX;
  bool hasVector = false, hasMemory = false;
  for (const ZydisDecodedOperand& operand :
       std::span(instruction.operands).first(instruction.operand_count_visible)) {
    const ZydisRegisterClass kind = operand.type == ZYDIS_OPERAND_TYPE_REGISTER
                                        ? ZydisRegisterGetClass(operand.reg.value)
                                        : ZYDIS_REGCLASS_INVALID;
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE || kind == ZYDIS_REGCLASS_MASK) continue;
    hasVector |= kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM || kind == ZYDIS_REGCLASS_ZMM;
    hasMemory |= operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
    narrowest = std::min(narrowest, operand.size);
  }
  const ZydisInstructionCategory category = instruction.meta.category;
  const bool isCopy = category == ZYDIS_CATEGORY_DATAXFER && !hasMemory;
  const bool isMask =
      narrowest == 128 && (category == ZYDIS_CATEGORY_LOGICAL || category == ZYDIS_CATEGORY_LOGICAL_FP ||
                           std::string_view(ZydisMnemonicGetString(instruction.mnemonic)).find("blend") !=
                               std::string_view::npos);
  return hasVector && narrowest >= 128 && !isCopy && !isMask ? narrowest : 0;
}

/// Zydis has AT&T's operands with Intel's mnemonics, and adds a size to more of them than assemblers take.
std::string inGnuSpelling(std::string text, const X86Instruction& instruction) {
  const std::string_view name = ZydisMnemonicGetString(instruction.mnemonic);
  const size_t start = text.find(name), end = std::min(text.find(' ', start), text.size());
  if (start == text.npos) return text;
  const auto operands = std::span(instruction.operands).first(instruction.operand_count_visible);
  const auto sizeLetter = [&](size_t operand) {
    return std::string_view("bwlq").substr(std::min(std::countr_zero(operands[operand].size / 8U), 3), 1);
  };
  const auto respelled = [&](std::string_view spelling) {
    return text.replace(start, end - start, spelling);
  };
  static const std::map<std::string_view, std::string_view> conversions{
      {"cbw", "cbtw"}, {"cwde", "cwtl"}, {"cdqe", "cltq"}, {"cwd", "cwtd"}, {"cdq", "cltd"}, {"cqo", "cqto"}};
  if (conversions.contains(name)) return respelled(conversions.at(name));
  if (name == "movzx" || name == "movsx" || name == "movsxd")
    return respelled(std::string(name.substr(0, 4)).append(sizeLetter(1)).append(sizeLetter(0)));
  if (name == "nop" && operands.size() == 2)
    return text.replace(start, text.find(',') - start + 1, std::string(name).append(sizeLetter(0)));
  if ((name == "call" || name == "jmp") && operands.size() == 1 &&
      operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return text.replace(start, end + 1 - start, std::string(name) + " *");
  return text.find("mm", end) != text.npos && text.find("cvtsi") == text.npos ? respelled(name) : text;
}

class X86Disassembler {
public:
  explicit X86Disassembler(std::optional<AssemblySyntax> syntax)
      : wantsText_(syntax), isAtt_(syntax == AssemblySyntax::Att) {
    ZydisFormatterInit(
        &formatter_, syntax == AssemblySyntax::Att ? ZYDIS_FORMATTER_STYLE_ATT : ZYDIS_FORMATTER_STYLE_INTEL);
    for (const ZydisFormatterProperty property :
         {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
          ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING})
      ZydisFormatterSetProperty(&formatter_, property, 0);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, 1);
  }

  DisassembledInstruction decode(std::string_view bytes, uint64_t address) const {
    const std::optional<X86Instruction> decoded = decodeX86(bytes);
    std::array<char, 256> text{};
    if (!decoded ||
        (wantsText_ && !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
                           &formatter_, &*decoded, decoded->operands.data(), decoded->operand_count_visible,
                           text.data(), text.size(), address, nullptr))))
      return {{address, address}};
    return {{address, address + decoded->length},
            isAtt_ ? inGnuSpelling(text.data(), *decoded) : text.data(),
            vectorBitsOf(*decoded),
            decoded->meta.category == ZYDIS_CATEGORY_DATAXFER};
  }

private:
  bool wantsText_, isAtt_;
  ZydisFormatter formatter_{};
};

}  // namespace

std::vector<DisassembledInstruction> disassemble(const ElfImage& image, const AddressRange& range,
                                                 std::optional<AssemblySyntax> syntax) {
  const X86Disassembler x86(syntax);
  const bool isX86 = image.machine() == EM_X86_64;
  const auto llvm = !isX86 && syntax ? std::make_unique<LlvmDisassembler>(image) : nullptr;
  const uint64_t smallestSize = image.machine() == EM_AARCH64 || image.machine() == EM_PPC64 ? 4
                                : image.machine() == EM_RISCV || image.machine() == EM_S390  ? 2
                                                                                             : 1;
  std::vector<DisassembledInstruction> instructions;
  for (uint64_t address = range.low; address < range.high; address = instructions.back().end) {
    const std::string_view bytes = codeFrom(image, address);
    if (bytes.empty()) break;
    DisassembledInstruction& next = instructions.emplace_back();
    if (llvm) {
      auto [size, text] = llvm->decode(bytes, address);
      next = {{address, address + size}, std::move(text)};
    } else {
      next = isX86 ? x86.decode(bytes, address) : DisassembledInstruction{{address, address + smallestSize}};
    }
    if (next.end == address)
      next = {{address, address + smallestSize, Instruction::Flow::Trap}, "(bad)"};
    else if (const auto flow = canDecode(image) ? instructionAt(image, address) : std::nullopt)
      static_cast<Instruction&>(next) = *flow;
  }
  if (isX86 && canDecode(image)) readJumpTables(image, instructions);
  return instructions;
}

}  // namespace heatline::code
