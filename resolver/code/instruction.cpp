#include "resolver/code/instruction.h"

#include <elf.h>

#include <algorithm>

#include "resolver/code/x86.h"

namespace heatline::code {
namespace {

using Flow = Instruction::Flow;

Flow flowOf(const ZydisDecodedInstruction& decoded) {
  switch (decoded.mnemonic) {
  case ZYDIS_MNEMONIC_CALL: return Flow::Call;
  case ZYDIS_MNEMONIC_JMP: return Flow::Jump;
  case ZYDIS_MNEMONIC_RET: return Flow::Return;
  case ZYDIS_MNEMONIC_UD2:
  case ZYDIS_MNEMONIC_HLT: return Flow::Trap;
  case ZYDIS_MNEMONIC_INT3:
  case ZYDIS_MNEMONIC_NOP: return Flow::Padding;
  default:
    return decoded.meta.category == ZYDIS_CATEGORY_COND_BR && decoded.raw.imm[0].is_relative != 0
               ? Flow::Branch
               : Flow::Next;
  }
}

/// A switch table of position-independent code holds offsets, so its jump follows the addition of a register.
bool isSwitchJump(const ElfImage& image, const X86Instruction& jump, uint64_t address) {
  constexpr size_t additionSize = 3;
  if ((jump.attributes & ZYDIS_ATTRIB_HAS_NOTRACK) != 0) return true;
  const auto before = decodeX86(codeFrom(image, address - additionSize).substr(0, additionSize));
  return jump.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER && before && before->length == additionSize &&
         before->mnemonic == ZYDIS_MNEMONIC_ADD && before->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
         before->operands[0].reg.value == jump.operands[0].reg.value;
}

std::optional<Instruction> x86InstructionAt(const ElfImage& image, uint64_t address) {
  // Operands take most of the time to decode, and the raw fields tell all that is needed here.
  static const ZydisDecoder decoder = [] {
    ZydisDecoder minimal = x86Decoder();
    ZydisDecoderEnableMode(&minimal, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return minimal;
  }();
  const std::string_view bytes = codeFrom(image, address);
  ZydisDecodedInstruction decoded;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes.data(), bytes.size(), &decoded)))
    return std::nullopt;
  Instruction result{address, address + decoded.length, flowOf(decoded)};
  const bool isRipRelative =
      decoded.raw.modrm.mod == 0 && decoded.raw.modrm.rm == 5 && decoded.address_width == 64;
  const auto fixedAddress =
      isRipRelative ? std::optional<uint64_t>(result.end + decoded.raw.disp.value) : std::nullopt;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_LEA) result.takenAddress = fixedAddress;
  if (result.flow != Flow::Call && result.flow != Flow::Jump && result.flow != Flow::Branch) return result;
  if (decoded.raw.imm[0].is_relative != 0)
    result.target = result.end + decoded.raw.imm[0].value.s;
  else if (const auto jump = result.flow == Flow::Jump ? decodeX86(bytes) : std::nullopt;
           jump && isSwitchJump(image, *jump, address))
    result.flow = Flow::Switch;
  else
    result.slot = fixedAddress;
  return result;
}

/// AArch64 instructions are little-endian in every file. Returns 0, which traps, where there is no code.
uint32_t armWordAt(const ElfImage& image, uint64_t address) {
  const std::string_view bytes = codeFrom(image, address).substr(0, 4);
  uint32_t word = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
    word = word << 8 | static_cast<uint8_t>(*byte);
  return word;
}

/// The signed number in `width` bits of `word`, from bit `lowest` up.
int64_t signedBits(uint32_t word, int lowest, int width) {
  return static_cast<int32_t>(word << (32 - lowest - width)) >> (32 - width);
}

/// A PLT stub is `adrp x16, page; ldr x17, [x16, offset]; add x16, x16, offset; br x17`.
std::optional<uint64_t> slotOfArmStub(const ElfImage& image, uint64_t jump) {
  const uint32_t adrp = armWordAt(image, jump - 12), ldr = armWordAt(image, jump - 8);
  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) return std::nullopt;
  const int64_t pages = signedBits(adrp, 5, 19) * 4 + (adrp >> 29 & 3);
  return ((jump - 12) & ~uint64_t{0xfff}) + pages * 0x1000 + uint64_t{ldr >> 10 & 0xfff} * 8;
}

std::optional<Instruction> armInstructionAt(const ElfImage& image, uint64_t address) {
  if (address % 4 != 0 || codeFrom(image, address).size() < 4) return std::nullopt;
  const uint32_t word = armWordAt(image, address);
  const auto direct = [&](Flow flow, int lowest, int width) {
    return Instruction{address, address + 4, flow, address + signedBits(word, lowest, width) * 4};
  };
  const auto other = [&](Flow flow) { return Instruction{address, address + 4, flow}; };
  if (word >> 26 == 0b100101) return direct(Flow::Call, 0, 26);                        // bl
  if (word >> 26 == 0b000101) return direct(Flow::Jump, 0, 26);                        // b
  if (word >> 24 == 0b01010100) return direct(Flow::Branch, 5, 19);                    // b.cond
  if ((word >> 25 & 0b111111) == 0b011010) return direct(Flow::Branch, 5, 19);         // cbz, cbnz
  if ((word >> 25 & 0b111111) == 0b011011) return direct(Flow::Branch, 5, 14);         // tbz, tbnz
  if ((word & 0xfeff0000) == 0xd63f0000) return other(Flow::Call);                     // blr, signed or not
  if ((word & 0xffff0000) == 0xd65f0000) return other(Flow::Return);                   // ret, signed or not
  if (word >> 16 == 0 || (word & 0xffe0001f) == 0xd4200000) return other(Flow::Trap);  // udf, brk
  if (word == 0xd503201f) return other(Flow::Padding);                                 // nop
  if ((word & 0xfeff0000) != 0xd61f0000) return other(Flow::Next);
  Instruction jump = other(Flow::Jump);  // br, signed or not
  jump.slot = slotOfArmStub(image, address);
  return jump;
}

}  // namespace

bool canDecode(const ElfImage& image) {
  return image.hasCode() && !image.isRelocatable() &&
         (image.machine() == EM_X86_64 || image.machine() == EM_AARCH64);
}

std::string_view codeFrom(const ElfImage& image, uint64_t address) {
  const Section* section = image.codeSectionAt(address);
  if (section == nullptr || address - section->address >= section->bytes.size()) return {};
  return section->bytes.substr(address - section->address);
}

std::optional<Instruction> instructionAt(const ElfImage& image, uint64_t address) {
  return image.machine() == EM_X86_64 ? x86InstructionAt(image, address) : armInstructionAt(image, address);
}

bool takesUprobe(const ElfImage& image, uint64_t address) {
  const auto instruction = canDecode(image) ? instructionAt(image, address) : std::nullopt;
  if (!instruction || instruction->flow == Flow::Trap) return !canDecode(image);
  if (image.machine() != EM_X86_64)
    return (armWordAt(image, address) & 0x3f000000) != 0x08000000;  // exclusive access
  const ZydisDecodedInstruction decoded = *decodeX86Opcode(codeFrom(image, address));
  const auto isRefused = [](const auto& prefix) {
    return prefix.value == 0xf0 || (prefix.value & 0xe7) == 0x26;
  };  // lock, segments
  return decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && decoded.mnemonic != ZYDIS_MNEMONIC_INT3 &&
         std::none_of(decoded.raw.prefixes, decoded.raw.prefixes + decoded.raw.prefix_count, isRefused);
}

bool repeats(const ElfImage& image, uint64_t address) {
  const auto decoded =
      image.machine() == EM_X86_64 ? decodeX86Opcode(codeFrom(image, address)) : std::nullopt;
  return decoded &&
         (decoded->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
}

bool followsCall(const ElfImage& image, uint64_t address) {
  // These are the sizes of calls without their prefixes, the commonest first.
  for (const uint64_t size : {5, 6, 2, 3, 4, 7})
    if (const auto call = instructionAt(image, address - size);
        call && call->flow == Flow::Call && call->end == address)
      return true;
  return false;
}

std::optional<Instruction> directCallAround(const ElfImage& image, uint64_t address) {
  for (uint64_t start = address - 5; start <= address; ++start) {
    const std::string_view bytes = codeFrom(image, start);
    if (image.machine() == EM_X86_64 && !bytes.starts_with('\xe8') && !bytes.starts_with("\xff\x15"))
      continue;
    const auto call = instructionAt(image, start);
    if (call && call->flow == Flow::Call && (start == address || call->end == address + 1) &&
        (call->slot || (call->target && image.codeSectionAt(*call->target) != nullptr)))
      return call;
  }
  return std::nullopt;
}

}  // namespace heatline::code
