#include "resolver/dwarf/debug_info.h"

#include "resolver/dwarf/aranges.h"
#include "resolver/elf/elf_symbols.h"
#include "resolver/elf/section_file.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::dwarf {
namespace {

/// dwz's shared file may hold only strings, and libdw opens no such file.
ImagePointer withLineSection(const DebugSections& alt) {
  const Descriptor file = fileWithSections(
      {{".debug_str", std::string(alt.bytesOf("str"))}, {".debug_line", std::string(4, '\0')}}, alt.image());
  return ElfImage::fromBytes(
      readWholeFile(fmt::format("/proc/self/fd/{}", file.get()), SIZE_MAX).value_or(""), alt.image().path());
}

bool isBuiltByGccAlone(const ElfImage& image) {
  const Section* comment = image.section(".comment");
  if (comment == nullptr || comment->bytes.empty()) return false;
  for (std::string_view rest = comment->bytes; !rest.empty();)
    if (const std::string_view tool = text::takeUntil(rest, '\0'); !tool.empty() && !tool.starts_with("GCC:"))
      return false;
  return true;
}

/// This is much quicker than a unit's own ranges, for which libdw parses most of the unit's abbreviations.
/// But LLVM leaves some functions out, which would then get the lines of another unit's discarded copy.
Aranges arangesOf(const DebugSections& sections) try {
  if (sections.image().isRelocatable() || !isBuiltByGccAlone(sections.image())) return {};
  return readAranges(sections.bytesOf("aranges"), sections.image().isBigEndian());
} catch (const Error&) {
  return {};
}

}  // namespace

DebugInfo::DebugInfo(const DebugSections& sections, const DebugSections* alt,
                     const std::filesystem::path& runtime, CompiledFramePool& pool, unsigned threads)
    : sections_(sections), alt_(alt), splitFiles_(image(), {image().path(), runtime}), byThread_(threads) {
  if (!image().isRelocatable()) sections.inflate(DebugSections::Need::Lines);
  if (alt != nullptr && !alt->image().hasDwarf()) alt = alt_ = &paddedAlt_.emplace(withLineSection(*alt));
  if (alt != nullptr) alt->inflate(DebugSections::Need::Lines);
  DebugSections::Replacements replacements;
  if (!image().isRelocatable() && hasLlvmForms(sections.bytesOf("abbrev"))) {
    standard_ =
        withStandardForms(sections.bytesOf("info"), sections.bytesOf("abbrev"), image().isBigEndian());
    replacements = {{"info", standard_.info}, {"abbrev", standard_.abbreviations}};
  }
  // Open all readers now, because the file may be replaced later.
  for (unsigned thread = 0; thread < threads; ++thread)
    readers_.push_back(std::make_unique<Reader>(sections, replacements, alt, splitFiles_, pool));

  const Aranges aranges = arangesOf(sections);
  usesAranges_ = !aranges.empty();
  Reader& first = *readers_.front();
  std::vector<RangeIndex<size_t>::Entry> ranges;
  Dwarf_CU* next = nullptr;
  uint8_t type = 0;
  Dwarf_Half version = 0;
  Dwarf_Die root;
  int status = 0;
  while ((status = dwarf_get_units(first.dwarf(), next, &next, &version, &type, &root, nullptr)) == 0) {
    if (version < 2 || version > 5) damage_ = fmt::format("a unit is of DWARF version {}", version);
    if (root.cu == nullptr || (type != DW_UT_compile && type != DW_UT_skeleton)) continue;
    hasSplitUnits_ |= type == DW_UT_skeleton;
    const Unit& unit = units_.emplace_back(image(), dwarf_dieoffset(&root));
    const auto listed = aranges.find(dwarf_dieoffset(&root) - dwarf_cuoffset(&root));
    for (const AddressRange& range : listed != aranges.end() ? listed->second : unit.coverage(first))
      if (image().codeSectionAt(range.low) != nullptr) ranges.push_back({range, units_.size() - 1});
  }
  if (status < 0) damage_ = dwarf_errmsg(-1);
  if (ranges.empty() && !damage_.empty()) throw Error("{}", damage_);
  ranges_ = RangeIndex<size_t>(std::move(ranges));
  constexpr size_t tinyUnit = 4 << 10, smallFile = 16 << 20;
  hasTinyUnits_ = !hasSplitUnits_ && !image().isRelocatable() &&
                  sections.bytesOf("info").size() < std::min(units_.size() * tinyUnit, smallFile);
}

size_t DebugInfo::groupOf(ElfAddress address) const {
  if (hasTinyUnits_) return 0;
  const size_t* first = ranges_.firstAt(raw(address), std::less());
  return first != nullptr ? *first : units_.size();
}

const RangeIndex<size_t>& DebugInfo::ownRanges(unsigned thread) const {
  if (!usesAranges_) return ranges_;
  return ownRanges_.get([&] {
    std::vector<RangeIndex<size_t>::Entry> ranges;
    for (size_t unit = 0; unit < units_.size(); ++unit)
      for (const AddressRange& range : units_[unit].coverage(reader(thread))) ranges.push_back({range, unit});
    return RangeIndex<size_t>(std::move(ranges));
  });
}

Chain DebugInfo::at(ElfAddress address, unsigned thread) const {
  Chain chain = chainIn(ranges_, address, thread);
  if (!chain.frames.empty() || !usesAranges_) return chain;
  // .debug_aranges may be incomplete, unless the address is in a linker's stub, which no unit has.
  const Section* section = image().codeSectionAt(raw(address));
  return section != nullptr && !isPltSection(*section) ? chainIn(ownRanges(thread), address, thread) : chain;
}

Chain DebugInfo::chainIn(const RangeIndex<size_t>& units, ElfAddress address, unsigned thread) const {
  // Several units may claim the single copy of an inline function. The linker kept the first unit's copy.
  std::vector<size_t> candidates;
  units.forEachAt(raw(address), [&](const auto& entry) { candidates.push_back(entry.value); });
  std::ranges::sort(candidates);
  Chain chain;
  if (!damage_.empty() && candidates.empty()) chain = {{}, Reason::BadBinary, damage_};
  for (const size_t candidate : candidates) {
    chain = units_[candidate].at(raw(address), reader(thread));
    chain.body.unit = static_cast<uint32_t>(candidate);
    if (!chain.frames.empty()) break;
  }
  return chain;
}

std::vector<uint64_t> DebugInfo::unitBounds(unsigned thread) const {
  std::vector<uint64_t> bounds;
  ranges_.addBoundsTo(bounds);
  ownRanges(thread).addBoundsTo(bounds);
  return bounds;
}

std::vector<std::string> DebugInfo::someSources() const {
  constexpr size_t wanted = 64;
  std::vector<std::string> paths;
  for (size_t index = 0; index < units_.size(); index += units_.size() / wanted + 1) {
    auto root = units_[index].root(*readers_.front());
    std::string_view name = root ? textOf(*root, DW_AT_name) : "";
    name = name.substr(0, name.find("/@/"));  // rustc adds its code generation unit
    if (name.find('.') != name.npos)
      paths.push_back(FileEntry{.name = name}.path(textOf(*root, DW_AT_comp_dir)));
  }
  return paths;
}

void DebugInfo::prepareVariables() const {
  if (!image().isRelocatable()) sections_.inflate(DebugSections::Need::Variables);
  if (alt_ != nullptr) alt_->inflate(DebugSections::Need::Variables);
}

}  // namespace heatline::dwarf
