#pragma once

#include <map>
#include <optional>

#include "resolver/core/unwind_rule.h"
#include "resolver/elf/image.h"
#include "resolver/elf/symbols.h"

namespace heatline::code {

/// Returns the rule for a PLT stub, or nothing if `address` is in none. lld and mold write no rules for
/// stubs, and on AArch64 no linker does.
std::optional<UnwindRule> ruleOfStub(const ElfImage& image, uint64_t address);

/// Returns the rule that leads out of a signal's frame if the code at `address` calls rt_sigreturn. musl, Go
/// and the AArch64 vDSO have no rules there.
std::optional<UnwindRule> ruleOfSignalReturn(const ElfImage& image, uint64_t address);

/// Derives unwind rules for x86-64 functions that have none, such as hand-written assembly, by following
/// what each instruction does to the stack. It gives no rule unless all paths agree and leave the stack as
/// they found it. Only one thread at a time may use it.
class DerivedRules {
public:
  /// Both arguments must outlive this object.
  DerivedRules(const ElfImage& image, const SymbolTable& symbols) : image_(image), symbols_(symbols) {}

  /// `address` may be any byte of an instruction.
  std::optional<UnwindRule> at(uint64_t address);

  /// The rules of one function, by the address at which each starts to hold.
  using Rows = std::map<uint64_t, std::optional<UnwindRule>>;

private:
  const ElfImage& image_;
  const SymbolTable& symbols_;
  /// The key is the function's entry.
  std::map<uint64_t, Rows> functions_;
};

}  // namespace heatline::code
