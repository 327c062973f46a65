#include "resolver/elf/debug_sections.h"

#include <gelf.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <zstd.h>

#include <algorithm>

#include "resolver/support/error.h"

namespace heatline {
namespace {

constexpr uint32_t zstdCompression = 2;  // ELFCOMPRESS_ZSTD, which Debian 12's elf.h lacks
constexpr uint64_t inflatedSectionLimit = uint64_t{32} << 30;

DebugSections::Need needFor(std::string_view name) {
  using enum DebugSections::Need;
  if (name.ends_with(".dwo")) name.remove_suffix(4);
  for (const char* kind : {"info", "types", "abbrev", "str", "str_offsets", "addr", "line", "line_str",
                           "ranges", "rnglists", "cu_index", "tu_index"})
    if (name == kind) return Lines;
  if (name == "loc" || name == "loclists") return Variables;
  if (name == "aranges") return Shortcut;
  return name == "frame" ? Unwinding : Nothing;
}

bool inflateInto(char* plain, size_t size, std::string_view packed, uint32_t compression) {
  if (compression == zstdCompression)
    return ZSTD_decompress(plain, size, packed.data(), packed.size()) == size;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return decompressor && libdeflate_zlib_decompress(decompressor.get(), packed.data(), packed.size(), plain,
                                                    size, nullptr) == LIBDEFLATE_SUCCESS;
}

/// Prefaults memory in steps, because each madvise locks the address space and stalls threads that allocate.
void populate(char* memory, size_t size) {
  constexpr size_t step = 2 << 20;
  for (size_t done = 0; done < size; done += step)
    madvise(memory + done, std::min(step, size - done), MADV_POPULATE_WRITE);
}

void pointSectionAt(Elf_Scn* section, std::string_view bytes) {
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) return;
  // libdw reads the raw data in some versions and the converted data in others.
  for (Elf_Data* data : {elf_rawdata(section, nullptr), elf_getdata(section, nullptr)}) {
    if (data == nullptr) continue;
    data->d_buf = const_cast<char*>(bytes.data());
    data->d_size = bytes.size();
    data->d_type = ELF_T_BYTE;
  }
  header.sh_flags &= ~uint64_t{SHF_COMPRESSED};
  header.sh_size = bytes.size();
  gelf_update_shdr(section, &header);
}

}  // namespace

void DebugSections::Unmap::operator()(char* start) const { munmap(start, size); }

DebugSections::DebugSections(ImagePointer image, const Copies& copies) : image_(std::move(image)) {
  for (const Section& section : image_->sections()) {
    const bool gnuStyle = section.name.starts_with(".zdebug_") && section.bytes.starts_with("ZLIB");
    if (section.bytes.empty() || (!gnuStyle && !section.name.starts_with(".debug_"))) continue;
    Entry& entry = entries_.emplace_back();
    entry.index = &section - image_->sections().data();
    entry.kind = std::string_view(section.name).substr(section.name.find('_') + 1);
    entry.need = needFor(entry.kind);
    if (entry.need == Need::Nothing) continue;
    if (!gnuStyle && (section.flags & SHF_COMPRESSED) == 0) {
      entry.plain = section.bytes;
      continue;
    }

    const size_t word = image_->is64Bit() ? 8 : 4;
    uint64_t size = 0;
    if (gnuStyle) {
      entry.compression = ELFCOMPRESS_ZLIB;
      for (const uint8_t byte : section.bytes.substr(4, 8)) size = size << 8 | byte;
    } else {
      entry.compression = image_->numberAt(section.bytes, 0, 4).value_or(0);
      size = image_->numberAt(section.bytes, word, word).value_or(0);
    }
    entry.packed = section.bytes.substr(std::min(section.bytes.size(), gnuStyle ? 12 : 3 * word));
    if (const auto copy = copies.find(entry.index);
        copy != copies.end() && copy->second.memory.size() == size) {
      entry.copy = copy->second;
      entry.plain = {entry.copy.memory.data(), size};
      continue;
    }
    // Only the pages that inflating writes to cost memory, so a wrong size in the header does no harm.
    void* const memory =
        size > inflatedSectionLimit
            ? MAP_FAILED
            : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) continue;
    madvise(memory, size, MADV_HUGEPAGE);
    entry.memory = {static_cast<char*>(memory), Unmap{size}};
    entry.plain = {entry.memory.get(), size};
  }
}

const std::string& DebugSections::inflated(const Entry& entry) const {
  return entry.outcome.get([&]() -> std::string {
    const std::string& name = image_->sections()[entry.index].name;
    if (entry.packed.data() == nullptr || (entry.copy.isSound && entry.copy.isSound())) return {};
    if (entry.compression != ELFCOMPRESS_ZLIB && entry.compression != zstdCompression)
      return fmt::format("{} is compressed in an unknown way ({})", name, entry.compression);
    char* const memory = entry.memory ? entry.memory.get() : entry.copy.memory.data();
    if (memory == nullptr || !inflateInto(memory, entry.plain.size(), entry.packed, entry.compression))
      return fmt::format("{} cannot be inflated", name);
    image_->releasePages(entry.packed);
    return {};
  });
}

void DebugSections::inflateAhead(Tasks& tasks) const {
  std::vector<const Entry*> wanted;
  for (const Entry& entry : entries_)
    if (entry.need == Need::Lines && (entry.memory || entry.copy.isSound)) wanted.push_back(&entry);
  std::ranges::sort(wanted, std::greater(), [](const Entry* entry) { return entry->plain.size(); });
  for (const Entry* entry : wanted) {
    // Several binaries may ask for the sections of one dwz file, and need not wait for each other.
    if (entry->isBegun) continue;
    const auto inflateOnce = [this, entry](unsigned) {
      if (!entry->isBegun.exchange(true)) inflated(*entry);
    };
    // A long task goes before those of other binaries, so that no core is idle at its end.
    constexpr size_t large = 8 << 20, huge = 64 << 20;
    const size_t size = entry->plain.size();
    if (entry != wanted.front() || size < large) {
      tasks.add(inflateOnce);
      continue;
    }
    // All else ends up waiting for a huge section, so a second thread prefaults its pages.
    if (entry->memory && size >= huge && size <= 16 * entry->packed.size())
      tasks.addFirst([entry](unsigned) { populate(entry->memory.get(), entry->plain.size()); });
    tasks.addFirst(inflateOnce);
  }
}

void DebugSections::inflate(Need need) const {
  for (const Entry& entry : entries_)
    if (entry.need == need && !inflated(entry).empty()) throw Error("{}", inflated(entry));
}

std::map<size_t, std::string_view> DebugSections::inflatedSections() const {
  std::map<size_t, std::string_view> sections;
  for (const Entry& entry : entries_)
    if (entry.need != Need::Unwinding && (entry.memory || entry.copy.isSound) && inflated(entry).empty())
      sections[entry.index] = entry.plain;
  return sections;
}

std::string_view DebugSections::bytesOf(std::string_view kind) const {
  // An object file has a section of one name for each type unit, and its compilation unit is in no group.
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& other) {
    return other.kind == kind && (image_->sections()[other.index].flags & SHF_GROUP) == 0;
  });
  if (entry == entries_.end()) return {};
  if (!inflated(*entry).empty()) throw Error("{}", inflated(*entry));
  return entry->plain;
}

ElfHandle DebugSections::newHandle(const Descriptor& file, const Replacements& replacements) const {
  ElfHandle elf(elf_begin(file.get(), ELF_C_READ_MMAP_PRIVATE, nullptr));
  if (!elf) throw Error("{}", elf_errmsg(-1));
  for (const Entry& entry : entries_)
    pointSectionAt(elf_getscn(elf.get(), entry.index),
                   replacements.contains(entry.kind) ? replacements.at(entry.kind) : entry.plain);
  if (const Section* link = image_->section(".gnu_debugaltlink"))
    pointSectionAt(elf_getscn(elf.get(), link - image_->sections().data()), {});
  return elf;
}

}  // namespace heatline
