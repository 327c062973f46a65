#include "resolver/profile/named_object.h"

#include "resolver/profile/perf/records/mmap.h"
#include "resolver/support/words.h"

namespace heatline {

Object objectNamed(std::string_view name, uint64_t address) {
  using enum Object::Kind;
  const std::string_view base = name.substr(name.rfind('/') + 1);
  if (name.empty() || name == "[unknown]") return {.kind = Unmapped, .path = "[unknown]"};
  if (name.starts_with("[kernel.kallsyms]") || base == "vmlinux" || base.starts_with("vmlinux-"))
    return {.kind = Kernel, .path = "[kernel.kallsyms]"};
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
