#include "resolver/elf/image.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>

#include "resolver/elf/kernel_layout.h"
#include "resolver/elf/truncation_guard.h"
#include "resolver/support/decompressor.h"
#include "resolver/support/error.h"
#include "resolver/support/pages.h"

namespace heatline {
namespace {

constexpr size_t unpackedModuleLimit = size_t{1} << 30;

void prepareLibelf() {
  static std::once_flag once;
  std::call_once(once, [] {
    elf_version(EV_CURRENT);
    surviveTruncatedMappings();
  });
}

}  // namespace

void CloseElf::operator()(Elf* elf) const { elf_end(elf); }

bool Section::isCode() const { return (flags & SHF_ALLOC) != 0 && (flags & SHF_EXECINSTR) != 0; }

ImagePointer ElfImage::open(const std::filesystem::path& path) {
  prepareLibelf();
  const Descriptor file = openRegularFile(path);
  std::shared_ptr<ElfImage> image(new ElfImage);
  image->path_ = path;
  image->identity_ = identityOf(file).value_or(FileIdentity{});
  image->elf_.reset(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr));
  // libdw could unpack a module too, but without a limit, and zstd only in some builds.
  if (size_t size = 0; path.stem().extension() == ".ko")
    if (const char* packed = elf_rawfile(image->elf_.get(), &size))
      if (auto module = decompressed({packed, size}, unpackedModuleLimit)) {
        image->memory_ = std::move(*module);
        image->elf_.reset(elf_memory(image->memory_.data(), image->memory_.size()));
      }
  image->readTables();
  elf_cntl(image->elf_.get(), ELF_C_FDDONE);
  return image;
}

ImagePointer ElfImage::fromBytes(std::string bytes, const std::string& name) {
  prepareLibelf();
  std::shared_ptr<ElfImage> image(new ElfImage);
  image->path_ = name;
  image->memory_ = std::move(bytes);
  image->elf_.reset(elf_memory(image->memory_.data(), image->memory_.size()));
  image->readTables();
  return image;
}

void ElfImage::readTables() {
  Elf* const elf = elf_.get();
  GElf_Ehdr header;
  if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &header) == nullptr) throw Error("not an ELF file");
  size_t size = 0;
  const char* const start = elf_rawfile(elf, &size);
  if (start == nullptr) throw Error("cannot be mapped: {}", elf_errmsg(-1));
  bytes_ = {start, size};
  machine_ = header.e_machine;
  entryPoint_ = header.e_entry;
  hasFixedAddresses_ = header.e_type == ET_EXEC;
  is64Bit_ = header.e_ident[EI_CLASS] == ELFCLASS64;
  isBigEndian_ = header.e_ident[EI_DATA] == ELFDATA2MSB;
  const auto fits = [&](uint64_t offset, uint64_t length) {
    return offset <= size && length <= size - offset;
  };
  isCutShort_ = !fits(header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize);

  size_t segmentCount = 0, sectionCount = 0, namesIndex = 0;
  elf_getphdrnum(elf, &segmentCount);
  for (size_t index = 0; index < segmentCount; ++index)
    if (GElf_Phdr entry;
        gelf_getphdr(elf, static_cast<int>(index), &entry) != nullptr && entry.p_type == PT_LOAD)
      segments_.push_back(
          {entry.p_offset, entry.p_vaddr, entry.p_filesz, entry.p_memsz, (entry.p_flags & PF_X) != 0});

  elf_getshdrnum(elf, &sectionCount);
  elf_getshdrstrndx(elf, &namesIndex);
  for (size_t index = 0; index < sectionCount; ++index) {
    GElf_Shdr entry{};
    gelf_getshdr(elf_getscn(elf, index), &entry);
    const char* const name = elf_strptr(elf, namesIndex, entry.sh_name);
    const bool inFile = entry.sh_type != SHT_NOBITS && entry.sh_type != SHT_NULL;
    const bool whole = fits(entry.sh_offset, entry.sh_size);
    isCutShort_ = isCutShort_ || (inFile && !whole);
    sections_.push_back({name != nullptr ? name : "", entry.sh_type, entry.sh_link, entry.sh_flags,
                         entry.sh_addr, entry.sh_size, entry.sh_addralign, entry.sh_entsize,
                         inFile && whole ? bytes_.substr(entry.sh_offset, entry.sh_size) : ""});
  }
  // dwz also marks its common file as ET_REL, but that file has no symbol table to relocate with.
  isRelocatable_ = header.e_type == ET_REL && hasSymbolTable();
  if (isRelocatable_) layOutModule(sections_);
  for (size_t index = 0; index < sections_.size(); ++index)
    if (sections_[index].isCode() && sections_[index].size > 0) code_.push_back(index);
  std::ranges::sort(code_, {}, [&](size_t index) { return sections_[index].address; });

  const void* id = nullptr;
  if (const ssize_t length = dwelf_elf_gnu_build_id(elf, &id); length > 0)
    buildId_ = BuildId::fromBytes({static_cast<const char*>(id), static_cast<size_t>(length)});
}

bool ElfImage::isKernel() const {
  if (isRelocatable_) return false;
  return path_.filename().native().starts_with("vmlinux") || section("__ksymtab") != nullptr ||
         std::ranges::any_of(segments_,
                             [](const Segment& segment) { return isInUpperHalf(segment.address); });
}

bool ElfImage::mayRunOn(std::string_view architecture) const {
  struct Family {
    std::string_view prefix;
    uint16_t wide, narrow;
  };
  for (const auto& [prefix, wide, narrow] : {Family{"x86", EM_X86_64, EM_386},
                                             {"i686", EM_X86_64, EM_386},
                                             {"aarch64", EM_AARCH64, EM_ARM},
                                             {"arm", EM_AARCH64, EM_ARM},
                                             {"ppc", EM_PPC64, EM_PPC},
                                             {"s390", EM_S390, EM_S390},
                                             {"riscv", EM_RISCV, EM_RISCV}})
    if (architecture.starts_with(prefix)) return machine_ == wide || machine_ == narrow;
  return true;
}

bool ElfImage::isIntact() const {
  const auto now = memory_.empty() ? identityOf(path_) : std::nullopt;
  return !now || now->inode != identity_.inode || now->device != identity_.device || *now == identity_;
}

const Section* ElfImage::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() ? &*found : nullptr;
}

const Section* ElfImage::codeSectionAt(uint64_t address) const {
  const auto after =
      std::ranges::partition_point(code_, [&](size_t index) { return sections_[index].address <= address; });
  return after != code_.begin() && sections_[after[-1]].contains(address) ? &sections_[after[-1]] : nullptr;
}

bool ElfImage::hasCode() const {
  return code_.empty() ||
         std::ranges::any_of(code_, [&](size_t index) { return sections_[index].type != SHT_NOBITS; });
}

bool ElfImage::hasDwarf() const {
  return std::ranges::any_of(sections_, [](const Section& section) {
    return (section.name == ".debug_info" || section.name == ".zdebug_info") && !section.bytes.empty();
  });
}

bool ElfImage::hasSymbolTable() const {
  return std::ranges::any_of(sections_, [](const Section& section) { return section.type == SHT_SYMTAB; });
}

const Segment* ElfImage::segmentAt(FileOffset offset) const {
  for (const Segment& segment : segments_)
    if (raw(offset) >= segment.offset && raw(offset) - segment.offset < segment.fileSize) return &segment;
  return nullptr;
}

std::optional<FileOffset> ElfImage::offsetOf(ElfAddress address) const {
  for (const Segment& segment : segments_)
    if (raw(address) >= segment.address && raw(address) - segment.address < segment.fileSize)
      return FileOffset{raw(address) - segment.address + segment.offset};
  return std::nullopt;
}

std::optional<uint64_t> ElfImage::numberAt(std::string_view bytes, size_t offset, size_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
  uint64_t number = 0;
  for (size_t at = 0; at < size; ++at)
    number = number << 8 | static_cast<uint8_t>(bytes[offset + (isBigEndian_ ? at : size - 1 - at)]);
  return number;
}

void ElfImage::releasePages(std::string_view part) const {
  if (memory_.empty()) heatline::releasePages(part);
}

ElfHandle ElfImage::newHandle() const {
  // libelf asks for writable memory, and writes to it only when told to change the file.
  return ElfHandle(elf_memory(const_cast<char*>(bytes_.data()), bytes_.size()));
}

Descriptor ElfImage::reopen() const {
  if (memory_.empty() && identityOf(path_) == identity_)
    if (Descriptor file = openRegularFile(path_); identityOf(file) == identity_) return file;
  if (!isIntact()) throw Error("it changed while it was being read");
  const Descriptor& copy = copy_.get([&] {
    Descriptor file(memfd_create("image", MFD_CLOEXEC));
    if (!file || pwrite(file.get(), bytes_.data(), bytes_.size(), 0) != std::ssize(bytes_))
      throw Error("there is no memory for a copy of it");
    return file;
  });
  return Descriptor(fcntl(copy.get(), F_DUPFD_CLOEXEC, 0));
}

}  // namespace heatline
