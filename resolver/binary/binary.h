#pragma once

#include <map>
#include <optional>
#include <string>

#include "resolver/dwarf/probe_sites.h"
#include "resolver/dwarf/unwind_table.h"
#include "resolver/search/finder.h"
#include "resolver/support/lazy.h"

namespace heatline {

/// What a binary says of one instruction.
struct Resolution {
  /// Innermost first; perhaps none.
  std::vector<CompiledFrame> frames;
  /// The outermost function's name, where DWARF has none. It lives as long as the binary.
  std::string_view symbol;
  std::optional<uint64_t> address;
  /// Why the innermost frame has no line, and why frames may be missing.
  std::optional<Reason> reason, caveat;
  std::string_view detail;
  BodyId body;
  /// Whether the frames come from the profile, and not from a binary.
  bool isRecorded = false;
};

/// A runtime image and its debug image. Each part is read when first needed, and kept. Any thread may call
/// it; `thread` is a Tasks thread's number.
class Binary {
public:
  Binary(const FoundBinary& found, unsigned threads);

  const ElfImage& runtime() const { return *runtime_; }
  const ElfImage& debug() const { return *debug_; }
  bool isIntact() const;
  /// Throws Error if a file was written over, since all that was read from it is then in doubt.
  void checkIntact() const;

  void inflateAhead(Tasks& tasks) const;
  /// Whether dwarf() would answer at once.
  bool isOpen() const { return dwarf_.ifMade() != nullptr; }
  /// Null when it has none, or none that can be read.
  const dwarf::DebugInfo* dwarf() const;
  const SymbolTable& symbols() const;

  Resolution resolve(ElfAddress address, unsigned thread) const;
  /// For one thread at a time.
  std::optional<UnwindRule> unwindRule(ElfAddress address) const;

  /// These two run `tasks` and wait for them, so they are for the thread that owns them. They need DWARF.
  const dwarf::Catalog& catalog(Tasks& tasks) const;
  const std::vector<dwarf::Site>& sitesInFilesNamed(const std::string& name, Tasks& tasks) const;

private:
  struct OpenedDwarf {
    std::unique_ptr<dwarf::DebugInfo> info;
    std::string damage;
    Reason fault = Reason::BadBinary;
  };
  const OpenedDwarf& opened() const;

  ImagePointer runtime_, debug_;
  unsigned threads_;
  DebugSections sections_;
  std::optional<DebugSections> altSections_;
  Lazy<OpenedDwarf> dwarf_;
  Lazy<SymbolTable> symbols_;
  Lazy<dwarf::Catalog> catalog_;
  mutable std::optional<dwarf::UnwindTable> unwinding_;
  mutable std::map<std::string, std::vector<dwarf::Site>> sitesByFile_;
};

/// The problem that a resolution's reason or caveat stands for. `binary` may be null, and `path` is its path
/// as the user knows it.
Problem describe(Reason reason, std::string_view detail, const Binary* binary, const std::string& path,
                 bool isSystem);

}  // namespace heatline
