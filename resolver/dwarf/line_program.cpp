#include "resolver/dwarf/line_program.h"

namespace heatline::dwarf {
namespace {

struct TableField {
  std::string_view text;
  uint64_t number = 0;
};

TableField readTableField(Cursor& cursor, uint64_t form, const LineSections& sections, size_t offsetSize) {
  const auto stringIn = [&](std::string_view section) {
    Cursor strings(section, false);
    strings.bytes(cursor.fixed(offsetSize));
    return TableField{strings.string()};
  };
  switch (form) {
  case DW_FORM_string: return {cursor.string()};
  case DW_FORM_line_strp: return stringIn(sections.lineStrings);
  case DW_FORM_strp: return stringIn(sections.strings);
  case DW_FORM_data16: return {cursor.bytes(16)};
  case DW_FORM_block: return {cursor.bytes(cursor.unsignedLeb())};
  case DW_FORM_udata: return {{}, cursor.unsignedLeb()};
  case DW_FORM_data1: return {{}, cursor.fixed(1)};
  case DW_FORM_data2: return {{}, cursor.fixed(2)};
  case DW_FORM_data4: return {{}, cursor.fixed(4)};
  case DW_FORM_data8: return {{}, cursor.fixed(8)};
  default: throw Error("a line table uses the form {:#x}", form);
  }
}

struct TableEntry {
  std::string_view name;
  uint64_t folder = 0;
  std::string_view md5;
};

/// DWARF 5's table of folders or of files, which describes its own columns.
std::vector<TableEntry> readDescribedTable(Cursor& cursor, const LineSections& sections, size_t offsetSize) {
  std::vector<std::pair<uint64_t, uint64_t>> columns(cursor.byte());
  for (auto& [content, form] : columns) {
    content = cursor.unsignedLeb();
    form = cursor.unsignedLeb();
  }
  std::vector<TableEntry> entries;
  for (uint64_t left = cursor.unsignedLeb(); left > 0 && !columns.empty(); --left) {
    TableEntry& entry = entries.emplace_back();
    for (const auto& [content, form] : columns) {
      const TableField field = readTableField(cursor, form, sections, offsetSize);
      if (content == DW_LNCT_path) entry.name = field.text;
      if (content == DW_LNCT_directory_index) entry.folder = field.number;
      if (content == DW_LNCT_MD5) entry.md5 = field.text;
    }
  }
  return entries;
}

/// Reads a table of folders or files from before DWARF 5. It ends at an empty name, and entry 0 is implied.
std::vector<TableEntry> readFixedTable(Cursor& cursor, bool ofFiles) {
  std::vector<TableEntry> entries(1);
  for (std::string_view name; !(name = cursor.string()).empty();) {
    entries.push_back({name, ofFiles ? cursor.unsignedLeb() : 0});
    for (int timeAndSize = 0; ofFiles && timeAndSize < 2; ++timeAndSize) cursor.unsignedLeb();
  }
  return entries;
}

}  // namespace

std::string FileEntry::path(std::string_view compilationFolder) const {
  std::string path(name);
  const bool folderIsWhole = inCompilationFolder && !folder.empty();
  for (const std::string_view outer : {folder, folderIsWhole ? "" : compilationFolder})
    if (!path.starts_with('/') && !outer.empty()) path = std::string(outer).append("/").append(path);
  return path;
}

LineProgram::LineProgram(const LineSections& sections, uint64_t offset) : sections_(sections) {
  Cursor section(sections.lines, sections.bigEndian);
  section.bytes(offset);
  auto [unit, offsetSize] = section.contribution();
  offsetSize_ = offsetSize;

  version_ = unit.fixed(2);
  if (version_ < 2 || version_ > 5) throw Error("a line table is of DWARF version {}", version_);
  if (version_ >= 5) unit.bytes(2);  // the sizes of addresses and segments
  Cursor header(unit.bytes(unit.fixed(offsetSize_)), sections.bigEndian);
  program_ = unit.rest();

  instructionSize_ = header.byte();
  if (version_ >= 4) header.byte();  // operations per instruction, for VLIW machines
  startsAsStatement_ = header.byte() != 0;
  lineBase_ = (header.byte() ^ 0x80) - 0x80;
  lineRange_ = header.byte();
  firstSpecial_ = header.byte();
  if (lineRange_ == 0 || firstSpecial_ == 0 || program_.size() > UINT32_MAX)
    throw Error("a line table's header is damaged");
  operandCounts_ = header.bytes(firstSpecial_ - 1);
  tables_ = header.rest();
}

std::vector<FileEntry> LineProgram::files() const {
  Cursor cursor(tables_, sections_.bigEndian);
  const auto readTable = [&](bool ofFiles) {
    return version_ >= 5 ? readDescribedTable(cursor, sections_, offsetSize_)
                         : readFixedTable(cursor, ofFiles);
  };
  const std::vector<TableEntry> folders = readTable(false), entries = readTable(true);
  std::vector<FileEntry> files;
  files.reserve(entries.size());
  for (const TableEntry& entry : entries)
    files.push_back({entry.folder < folders.size() ? folders[entry.folder].name : "", entry.name, entry.md5,
                     entry.folder == 0});
  // Only `perf inject --jit` names its files in the program, and it has none in the table.
  if (version_ < 5 && files.size() == 1) scan(start(), [](const Position&) { return true; }, &files);
  return files;
}

}  // namespace heatline::dwarf
