#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// libdw merges a unit's sequences into one array, where the rows of discarded code fall among live ones. It
/// also decodes all rows to list the files, keeps them, and hides the files' checksums. So this is our own.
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
  /// 16 bytes, or empty.
  std::string_view md5;
  /// Whether `folder` is the compilation folder, to which others may be relative.
  bool inCompilationFolder = false;

  std::string path(std::string_view compilationFolder) const;
};

/// One unit's line table, of DWARF 2 to 5. Everything here throws Error on a damaged one.
class LineProgram {
public:
  /// A row, and the place from which the rows after it can be decoded.
  struct Position {
    LineRow row;
    uint32_t offset = 0;
  };

  LineProgram(const LineSections& sections, uint64_t offset);

  /// By the index that rows and attributes use. Before DWARF 5, entry 0 is empty.
  std::vector<FileEntry> files() const;

  Position start() const { return {{.endsSequence = true}, 0}; }
  /// Moves to the next row; false at the end.
  bool advance(Position& position) const;

private:
  LineSections sections_;
  uint16_t version_ = 0;
  uint8_t offsetSize_ = 4, instructionSize_ = 1, lineRange_ = 1, firstSpecial_ = 1;
  int lineBase_ = 0;
  bool startsAsStatement_ = true;
  std::string_view operandCounts_, tables_, program_;
};

}  // namespace heatline::dwarf
