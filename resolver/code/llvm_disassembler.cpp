#include "resolver/code/llvm_disassembler.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::code {
namespace {

struct LlvmTarget {
  const char *name, *triple, *processor, *features;
};

LlvmTarget llvmTargetOf(const ElfImage& image, int version) {
  const bool isWide = image.is64Bit();
  switch (image.machine()) {
  case EM_AARCH64: return {"AArch64", "aarch64", "", version >= 15 ? "+all" : "+sve"};
  case EM_386: return {"X86", "i386", "", ""};
  case EM_PPC64: return {"PowerPC", image.isBigEndian() ? "powerpc64" : "powerpc64le", "pwr10", ""};
  case EM_RISCV: return {"RISCV", isWide ? "riscv64" : "riscv32", "", "+m,+a,+f,+d,+c,+v"};
  case EM_S390: return {"SystemZ", "s390x", "z15", ""};
  default: throw Error("{} is for a processor whose code heatline cannot disassemble", image.path().string());
  }
}

/// Returns the newest libLLVM and its version. It is never unloaded.
std::pair<void*, int> openLlvm() {
  constexpr int newest = 24, oldest = 14;
  for (int version = newest; version >= oldest; --version)
    for (const std::string& name :
         {fmt::format("libLLVM.so.{}.1", version), fmt::format("libLLVM-{}.so.1", version),
          fmt::format("libLLVM-{}.so", version)})
      if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return {library, version};
  throw Error("only x86-64 can be disassembled without libLLVM")
      .withRemedy("install version {} or later (Debian: libllvm19)", oldest);
}

template <class Function>
Function* llvmFunction(void* library, const std::string& name) {
  void* const address = dlsym(library, name.c_str());
  if (address == nullptr) throw Error("the installed libLLVM lacks {}", name);
  return reinterpret_cast<Function*>(address);
}

}  // namespace

LlvmDisassembler::LlvmDisassembler(const ElfImage& image) {
  // LLVM's registry of targets has no lock.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static const std::pair<void*, int> llvm = openLlvm();
  const auto [library, version] = llvm;
  const LlvmTarget target = llvmTargetOf(image, version);
  for (const char* part : {"TargetInfo", "TargetMC", "Disassembler"})
    llvmFunction<void()>(library, fmt::format("LLVMInitialize{}{}", target.name, part))();
  const auto create = llvmFunction<void*(const char*, const char*, const char*, void*, int, void*, void*)>(
      library, "LLVMCreateDisasmCPUFeatures");
  decode_ = llvmFunction<std::remove_pointer_t<decltype(decode_)>>(library, "LLVMDisasmInstruction");
  const auto dispose = llvmFunction<void(void*)>(library, "LLVMDisasmDispose");
  context_ = {create(target.triple, target.processor, target.features, nullptr, 0, nullptr, nullptr),
              dispose};
  if (!context_) throw Error("the installed libLLVM cannot disassemble {}", target.triple);
}

std::pair<size_t, std::string> LlvmDisassembler::decode(std::string_view bytes, uint64_t address) const {
  std::array<char, 256> buffer{};
  const size_t size =
      decode_(context_.get(), bytes.data(), bytes.size(), address, buffer.data(), buffer.size());
  std::string text(text::trim(buffer.data()));
  std::ranges::replace(text, '\t', ' ');
  return {size, text};
}

}  // namespace heatline::code
