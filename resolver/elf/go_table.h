#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "resolver/core/compiled_frame.h"
#include "resolver/core/unwind_rule.h"
#include "resolver/elf/symbols.h"
#include "resolver/support/range_index.h"

namespace heatline {

/// The table from which a Go program prints its own tracebacks, .gopclntab. Stripping leaves it in place. The
/// class is thread-safe, and gives no answer from a damaged table.
class GoTable {
public:
  /// Returns null unless the image, which must outlive the result, has a table of Go 1.18 or later.
  static std::unique_ptr<GoTable> of(const ElfImage& image);

  std::vector<Symbol> symbols() const;
  /// Returns the inline chain, innermost first. It is empty outside Go's functions.
  std::vector<CompiledFrame> framesAt(uint64_t address) const;
  /// There are rules for x86-64 only.
  std::optional<UnwindRule> ruleAt(uint64_t address) const;

private:
  struct Function {
    AddressRange range;
    /// Starts with the function's record.
    std::string_view record;
  };
  /// The 32-bit fields of a function's record.
  enum Field : size_t { Name = 1, StackTable = 4, FileTable, LineTable, PcDataCount, UnitOffset, StartLine };

  GoTable(const ElfImage& image, const Section& section);
  void readModuleData(const Section& section, uint64_t namesOffset);

  uint32_t numberAt(std::string_view bytes, size_t index) const;
  Function functionNumbered(size_t index) const;
  std::optional<Function> functionAt(uint64_t address) const;
  /// The index of the first field after the fixed ones.
  size_t headerSize() const { return hasStartLines_ ? 11 : 10; }
  /// Returns the value at `address` in the table at `offset`, or -1.
  int32_t valueAt(const Function& function, uint32_t offset, uint64_t address) const;
  CompiledFrame placeAt(const Function& function, uint64_t address) const;
  std::string_view inlineTreeOf(const Function& function) const;
  const CompiledFunction* functionNamed(uint32_t name, const CompiledFile* file, uint32_t line) const;

  const ElfImage& image_;
  /// Go 1.20 added the lines at which functions start.
  bool hasStartLines_;
  uint8_t instructionSize_, wordSize_;
  uint64_t functionCount_ = 0, textStart_ = 0;
  std::string_view names_, unitFiles_, files_, values_, functions_, functionData_;
  mutable CompiledFramePool pool_;
};

}  // namespace heatline
