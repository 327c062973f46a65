#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "resolver/core/address.h"
#include "resolver/core/build_id.h"
#include "resolver/core/problem.h"
#include "resolver/core/search_paths.h"
#include "resolver/elf/kernel_symbol_list.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// The recorded kernel's symbol list, which names code whose ELF file was not found. It is read on first use,
/// since the kernel is slow to generate /proc/kallsyms.
class Kallsyms {
public:
  struct Kernel {
    BuildId buildId;
    std::string release;
    /// A reference symbol, and its address in the profile.
    std::string symbol;
    RuntimeAddress symbolAddress{};
  };

  Kallsyms(Kernel kernel, const SearchPaths& search);

  void readAhead() const { list(); }
  /// Returns an empty name if the address is unknown.
  std::string_view nameAt(RuntimeAddress address) const;
  /// Returns one line for each file that was tried, with the outcome.
  const std::vector<std::string>& log() const { return list().log; }
  /// Why the file that the user named was not taken.
  const std::optional<Problem>& problem() const { return list().problem; }

private:
  struct List {
    std::shared_ptr<const KernelSymbolList> symbols;
    /// Whether this is the running kernel's list, and whether it was read for an earlier profile.
    bool isRunning = false, isEarlier = false;
    /// Adding this to an address of the recorded boot gives the address in the list.
    uint64_t shift = 0;
    std::vector<std::string> log;
    std::optional<Problem> problem;
  };
  const List& list() const;
  List read() const;

  Kernel kernel_;
  std::filesystem::path given_, sysroot_;
  Lazy<List> list_;
  /// A fresh copy of the running kernel's list, for modules and BPF programs that an earlier copy may lack.
  Lazy<std::shared_ptr<const KernelSymbolList>> present_;
};

}  // namespace heatline
