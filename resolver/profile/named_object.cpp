#include "resolver/profile/named_object.h"

#include <algorithm>

#include "resolver/profile/perf/records/mmap.h"
#include "resolver/support/words.h"

namespace heatline {
namespace {

/// perf makes each generated symbol an object of the same name.
bool isGeneratedKernelSymbol(std::string_view name) {
  constexpr std::string_view prefixes[] = {"bpf_prog_",         "bpf_trampoline_",  "bpf_dispatcher_",
                                           "ftrace_trampoline", "kprobe_insn_page", "kprobe_optinsn_page"};
  return !text::contains(name, "/") &&
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

Object generatedKernelCode(std::string_view symbol) {
  return {.kind = Object::Kind::Generated, .path = symbol.starts_with("bpf_") ? "[bpf]" : "[trampolines]"};
}

Object objectNamed(std::string_view name, uint64_t address) {
  using enum Object::Kind;
  const std::string_view base = name.substr(name.rfind('/') + 1);
  if (name.empty() || name == "[unknown]") return {.kind = Unmapped, .path = "[unknown]"};
  if (name.starts_with("[kernel.kallsyms]") || base == "vmlinux" || base.starts_with("vmlinux-"))
    return {.kind = Kernel, .path = "[kernel.kallsyms]"};
  // kallsyms lists generated code as if it were in these modules.
  if (name == "[bpf]") return generatedKernelCode("bpf_");
  if (isGeneratedKernelSymbol(name) ||
      text::isOneOf(name, {"[trampolines]", "[__builtin__ftrace]", "[__builtin__kprobes]"}))
    return generatedKernelCode(name);
  if (name.starts_with("[vdso")) return {.kind = Vdso, .path = std::string(name)};
  if (base.ends_with(".ko") || text::contains(base, ".ko.") ||
      (name.starts_with('[') && name != "[vsyscall]" && isInUpperHalf(address)))
    return {.kind = Module, .path = std::string(name)};
  if (std::string_view pid = base; text::dropPrefix(pid, "perf-") && text::dropSuffix(pid, ".map"))
    return {.kind = Jit, .path = "[jit]", .pid = text::number<int32_t>(pid).value_or(0)};
  if (perf::isAnonymous(name) || name.starts_with("[JIT")) return {.kind = Jit, .path = "[jit]"};
  return {.kind = File, .path = std::string(name)};
}

uint64_t positionInMapping(const Object& object, uint64_t address, uint64_t start, uint64_t fileOffset) {
  using enum Object::Kind;
  if (object.kind == File) return address - start + fileOffset;
  return object.kind == Vdso || object.kind == Module ? address - start : address;
}

LocationId unmappedLocation(ProfileBuilder& builder, uint64_t address) {
  return builder.location({.object = builder.object(objectNamed("", address)), .position = address});
}

Object noObject() { return {.kind = Object::Kind::None, .path = "[no binary]"}; }

}  // namespace heatline
