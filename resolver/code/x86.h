#pragma once

#include <Zydis/Zydis.h>

#include <array>
#include <optional>
#include <string_view>

namespace heatline::code {

struct X86Instruction : ZydisDecodedInstruction {
  /// The written operands in Intel's order, and then the implied ones.
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

inline ZydisDecoder x86Decoder() {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return decoder;
}

/// Decodes all but the operands.
inline std::optional<ZydisDecodedInstruction> decodeX86Opcode(std::string_view bytes) {
  const ZydisDecoder decoder = x86Decoder();
  ZydisDecodedInstruction decoded;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes.data(), bytes.size(), &decoded)))
    return std::nullopt;
  return decoded;
}

inline std::optional<X86Instruction> decodeX86(std::string_view bytes) {
  const ZydisDecoder decoder = x86Decoder();
  X86Instruction decoded;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &decoded, decoded.operands.data())))
    return std::nullopt;
  return decoded;
}

}  // namespace heatline::code
