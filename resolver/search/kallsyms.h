#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "resolver/core/address.h"
#include "resolver/core/build_id.h"
#include "resolver/core/problem.h"
#include "resolver/core/search_paths.h"
#include "resolver/elf/symbols.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// The recorded kernel's own list of names, for code whose ELF file is not here. It is read on first use,
/// since the kernel takes long to write it.
class Kallsyms {
public:
  struct Kernel {
    BuildId buildId;
    std::string release;
    /// A symbol, and where the recording saw it.
    std::string symbol;
    RuntimeAddress symbolAddress{};
  };

  Kallsyms(Kernel kernel, const SearchPaths& search);

  void readAhead() const { list(); }
  /// Empty if unknown.
  std::string_view nameAt(RuntimeAddress address) const;
  /// Each file tried, and what came of it.
  const std::vector<std::string>& log() const { return list().log; }
  /// Why the file that the user named was not taken.
  const std::optional<Problem>& problem() const { return list().problem; }

private:
  struct List {
    std::shared_ptr<const SymbolTable> symbols;
    /// It is the running kernel's; it was read for another recording.
    bool isRunning = false, isEarlier = false;
    /// From the recorded boot's addresses to the list's.
    uint64_t shift = 0;
    /// Where the kernel's own code ends, in the list's addresses.
    uint64_t end = 0;
    std::vector<std::string> log;
    std::optional<Problem> problem;
  };
  const List& list() const;
  List read() const;

  Kernel kernel_;
  std::filesystem::path given_, sysroot_;
  Lazy<List> list_;
  /// The running kernel's list as it is now, where an earlier one will not do.
  Lazy<std::shared_ptr<const SymbolTable>> present_;
};

}  // namespace heatline
