#pragma once

#include <dwarf.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/dwarf/cursor.h"

/// This line table decoder replaces libdw's, which merges a unit's sequences so that rows of discarded code
/// fall among live ones, decodes and keeps all rows just to list the files, and hides the files' checksums.
namespace heatline::dwarf {

struct LineSections {
  std::string_view lines, lineStrings, strings;
  bool bigEndian = false;
};

struct LineRow {
  uint64_t address = 0;
  uint32_t file = 1;
  uint32_t line = 1;
  uint32_t column = 0;
  bool isStatement = false;
  bool endsSequence = false;
};

struct FileEntry {
  std::string_view folder, name;
  /// The checksum has 16 bytes, or is empty.
  std::string_view md5;
  /// Whether `folder` is the compilation folder, to which others may be relative.
  bool inCompilationFolder = false;

  std::string path(std::string_view compilationFolder) const;
};

/// One unit's line table, of DWARF 2 to 5. All methods throw Error if the table is damaged.
class LineProgram {
public:
  /// A row, and the place from which the rows after it can be decoded.
  struct Position {
    LineRow row;
    uint32_t offset = 0;
  };

  LineProgram(const LineSections& sections, uint64_t offset);

  /// Returns the files, indexed as in rows and attributes. Before DWARF 5, entry 0 is empty.
  std::vector<FileEntry> files() const;

  bool hasRows() const { return !program_.empty(); }
  static Position start() { return {{.endsSequence = true}, 0}; }
  /// Calls `visit(position)` with each row after `from`, until it returns false. The files that the program
  /// itself defines are added to `defined`.
  template <class Visit>
  void scan(const Position& from, Visit visit, std::vector<FileEntry>* defined = nullptr) const;

private:
  LineSections sections_;
  uint16_t version_ = 0;
  uint8_t offsetSize_ = 4, instructionSize_ = 1, lineRange_ = 1, firstSpecial_ = 1;
  int lineBase_ = 0;
  bool startsAsStatement_ = true;
  std::string_view operandCounts_, tables_, program_;
};

// A large program has tens of millions of rows, so this is inlined into its few callers.
template <class Visit>
void LineProgram::scan(const Position& from, Visit visit, std::vector<FileEntry>* defined) const {
  const LineRow fresh{.isStatement = startsAsStatement_};
  LineRow row = from.row.endsSequence ? fresh : from.row;
  Cursor cursor(program_.substr(from.offset), sections_.bigEndian);
  const auto emit = [&] {
    return visit(Position{row, static_cast<uint32_t>(program_.size() - cursor.rest().size())});
  };
  const auto stepAddress = [&](uint64_t instructions) { row.address += instructions * instructionSize_; };

  while (!cursor.atEnd()) {
    const uint8_t opcode = cursor.byte();
    if (opcode >= firstSpecial_) {
      const uint32_t special = opcode - firstSpecial_;
      stepAddress(special / lineRange_);
      row.line += lineBase_ + special % lineRange_;
      if (!emit()) return;
      continue;
    }
    switch (opcode) {
    case DW_LNS_copy:
      if (!emit()) return;
      break;
    case DW_LNS_advance_pc: stepAddress(cursor.unsignedLeb()); break;
    case DW_LNS_advance_line: row.line += cursor.signedLeb(); break;
    case DW_LNS_set_file: row.file = cursor.unsignedLeb(); break;
    case DW_LNS_set_column: row.column = cursor.unsignedLeb(); break;
    case DW_LNS_negate_stmt: row.isStatement = !row.isStatement; break;
    case DW_LNS_const_add_pc: stepAddress((255 - firstSpecial_) / lineRange_); break;
    case DW_LNS_fixed_advance_pc: row.address += cursor.fixed(2); break;
    case 0: {
      Cursor operands(cursor.bytes(cursor.unsignedLeb()), sections_.bigEndian);
      const uint8_t extended = operands.atEnd() ? 0 : operands.byte();
      if (extended == DW_LNE_set_address) row.address = operands.fixed(operands.rest().size());
      if (extended == DW_LNE_define_file && defined != nullptr)
        defined->push_back({.name = operands.string()});
      if (extended != DW_LNE_end_sequence) break;
      row.endsSequence = true;
      if (!emit()) return;
      row = fresh;
      break;
    }
    default:
      for (auto left = static_cast<uint8_t>(operandCounts_[opcode - 1]); left > 0; --left)
        cursor.unsignedLeb();
    }
  }
}

}  // namespace heatline::dwarf
