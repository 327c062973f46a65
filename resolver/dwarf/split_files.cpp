#include "resolver/dwarf/split_files.h"

#include <set>

#include "resolver/dwarf/cursor.h"
#include "resolver/elf/section_file.h"

namespace heatline::dwarf {
namespace {

using OwnedParts = std::map<std::string, std::string>;

/// The sections of a package's index by their column numbers, in its versions 2 and 5. Others are not needed.
const char* kindOfColumn(uint64_t column, bool isVersion5) {
  switch (column) {
  case 1: return "info";
  case 3: return "abbrev";
  case 4: return "line";
  case 5: return isVersion5 ? "loclists" : "loc";
  case 6: return "str_offsets";
  case 8: return isVersion5 ? "rnglists" : nullptr;
  default: return nullptr;
  }
}

/// A package has one table of strings for all units. This copies only those that the unit's offsets point to.
void addStrings(OwnedParts& parts, std::string_view strings, size_t offsetSize, bool hasHeader,
                bool isBigEndian) {
  std::string &offsets = parts["str_offsets"], &kept = parts["str"];
  for (size_t at = hasHeader ? 2 * offsetSize : 0; at + offsetSize <= offsets.size(); at += offsetSize) {
    Cursor string(strings, false);
    string.bytes(Cursor(std::string_view(offsets).substr(at), isBigEndian).fixed(offsetSize));
    for (size_t byte = 0; byte < offsetSize; ++byte)
      offsets[at + (isBigEndian ? offsetSize - 1 - byte : byte)] = static_cast<char>(kept.size() >> 8 * byte);
    kept.append(string.string()).push_back('\0');
  }
}

}  // namespace

std::vector<std::filesystem::path> dwoPathsOf(Dwarf_Die& skeleton, const ElfImage& image) {
  const std::string_view name = dwoNameOf(skeleton);
  const std::filesystem::path folder = image.path().parent_path();
  return {folder / name, folder / textOf(skeleton, DW_AT_comp_dir) / name};
}

const std::list<DebugSections>& SplitFiles::packages() const {
  return packages_.get([&] {
    std::set<std::filesystem::path> paths;
    // rustc has named a package both ways.
    for (const std::filesystem::path& binary : binaries_)
      paths.insert({binary.native() + ".dwp", std::filesystem::path(binary).replace_extension(".dwp")});
    std::list<DebugSections> found;
    for (const std::filesystem::path& path : paths) try {
        found.emplace_back(ElfImage::open(path));
      } catch (const Error&) {
        continue;  // Each unit that is then missing is reported.
      }
    return found;
  });
}

/// The index is a hash table from a unit's id to its row, and a table each of offsets and sizes.
SplitFiles::Parts SplitFiles::partsInPackage(const DebugSections& package, uint64_t id) const {
  const std::string_view index = package.bytesOf("cu_index");
  const auto numberAt = [&](uint64_t offset, size_t size) {
    return package.image().numberAt(index, offset, size).value_or(0);
  };
  const uint64_t columns = std::min<uint64_t>(numberAt(4, 4), 16), units = numberAt(8, 4),
                 slots = numberAt(12, 4);
  const uint64_t ids = 16, rows = ids + 8 * slots, kinds = rows + 4 * slots;
  uint64_t row = 0;
  for (uint64_t slot = id & (slots - 1), left = std::min(slots, index.size()); left > 0; --left) {
    row = numberAt(rows + 4 * slot, 4);
    if (row == 0 || numberAt(ids + 8 * slot, 8) == id) break;
    row = 0;
    slot = (slot + ((id >> 32 & (slots - 1)) | 1)) & (slots - 1);
  }
  Parts parts;
  for (uint64_t column = 0; row != 0 && column < columns; ++column) {
    const char* const kind = kindOfColumn(numberAt(kinds + 4 * column, 4), numberAt(0, 2) == 5);
    if (kind == nullptr) continue;
    const uint64_t cell = kinds + 4 * (row * columns + column);
    Cursor section(package.bytesOf(std::string(kind) + ".dwo"), false);
    section.bytes(numberAt(cell, 4));
    parts[kind] = section.bytes(numberAt(cell + 4 * units * columns, 4));
  }
  return parts;
}

void SplitFiles::noteUse(const std::string& name, const std::filesystem::path& path) const {
  const std::lock_guard lock(mutex_);
  used_.emplace(name, path);
}

std::map<std::string, std::filesystem::path> SplitFiles::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

Descriptor SplitFiles::dwoFor(Dwarf_Die& skeleton) const try {
  Dwarf_Half version = 0;
  uint64_t id = 0;
  uint8_t offsetSize = 0;
  if (dwarf_cu_info(skeleton.cu, &version, nullptr, nullptr, nullptr, &id, nullptr, &offsetSize) != 0)
    return Descriptor();
  const auto dwoOf = [&](const Parts& parts, const DebugSections& file) {
    OwnedParts owned(parts.begin(), parts.end());
    addStrings(owned, file.bytesOf("str.dwo"), offsetSize, version >= 5, image_.isBigEndian());
    if (hasLlvmForms(owned["abbrev"])) {
      StandardSections standard = withStandardForms(owned["info"], owned["abbrev"], image_.isBigEndian());
      owned["info"] = std::move(standard.info);
      owned["abbrev"] = std::move(standard.abbreviations);
    }
    OwnedParts sections;
    for (auto& [kind, bytes] : owned) sections[".debug_" + kind + ".dwo"] = std::move(bytes);
    return fileWithSections(sections, image_);
  };

  for (const DebugSections& package : packages())
    if (const Parts parts = partsInPackage(package, id); !parts.empty()) {
      noteUse("elf.dwp", package.image().path());
      return dwoOf(parts, package);
    }
  const std::filesystem::path copy = image_.path().parent_path() / fmt::format("{:016x}.dwo", id);
  std::vector<std::filesystem::path> paths = dwoPathsOf(skeleton, image_);
  paths.insert(paths.begin(), copy);
  for (const std::filesystem::path& path : paths) {
    if (!identityOf(path)) continue;
    noteUse(copy.filename(), path);
    const DebugSections file(ElfImage::open(path));
    if (path != copy && !file.image().hasDwarf() && !hasLlvmForms(file.bytesOf("abbrev.dwo")))
      return Descriptor();
    Parts parts;
    for (const std::string kind : {"info", "abbrev", "line", "loc", "loclists", "str_offsets", "rnglists"})
      parts[kind] = file.bytesOf(kind + ".dwo");
    return dwoOf(parts, file);
  }
  return Descriptor();
} catch (const Error&) {
  return Descriptor();  // The unit is then reported as missing.
}

}  // namespace heatline::dwarf
