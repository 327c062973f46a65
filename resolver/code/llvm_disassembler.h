#pragma once

#include <memory>
#include <string>
#include <utility>

#include "resolver/elf/image.h"

namespace heatline::code {

/// The C disassembler of libLLVM, which is loaded at run time.
class LlvmDisassembler {
public:
  /// Throws Error if libLLVM is not installed, or lacks the image's architecture.
  explicit LlvmDisassembler(const ElfImage& image);

  /// Returns the size and text of the first instruction. The size is 0 if the bytes are none.
  std::pair<size_t, std::string> decode(std::string_view bytes, uint64_t address) const;

private:
  std::unique_ptr<void, void (*)(void*)> context_{nullptr, nullptr};
  size_t (*decode_)(void*, const char*, uint64_t, uint64_t, char*, size_t) = nullptr;
};

}  // namespace heatline::code
