#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/core/address.h"
#include "resolver/core/build_id.h"
#include "resolver/support/files.h"
#include "resolver/support/lazy.h"

struct Elf;

namespace heatline {

struct CloseElf {
  void operator()(Elf* elf) const;
};
using ElfHandle = std::unique_ptr<Elf, CloseElf>;

struct Section {
  std::string name;
  uint32_t type = 0;
  uint32_t link = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint64_t entrySize = 0;
  /// The raw bytes in the file. They are empty where a debug file keeps only the section header.
  std::string_view bytes;

  bool isCode() const;
  bool contains(uint64_t at) const { return at >= address && at - address < size; }
};

struct Segment {
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t fileSize = 0;
  uint64_t memorySize = 0;
  bool executable = false;
};

/// One ELF file, with its tables as plain values. It holds no descriptor, and any thread may use it.
class ElfImage : public std::enable_shared_from_this<ElfImage> {
public:
  /// open() also takes a compressed kernel module. Both functions throw an Error that omits the path.
  static std::shared_ptr<const ElfImage> open(const std::filesystem::path& path);
  static std::shared_ptr<const ElfImage> fromBytes(std::string bytes, const std::string& name);

  const std::filesystem::path& path() const { return path_; }
  const FileIdentity& identity() const { return identity_; }
  const BuildId& buildId() const { return buildId_; }
  std::string_view bytes() const { return bytes_; }
  uint16_t machine() const { return machine_; }
  uint64_t entryPoint() const { return entryPoint_; }
  bool is64Bit() const { return is64Bit_; }
  bool isBigEndian() const { return isBigEndian_; }
  /// Whether this is a kernel module or object file, whose section addresses come from layOutModule.
  bool isRelocatable() const { return isRelocatable_; }
  bool isKernel() const;
  /// Whether this is a program that is not position-independent.
  bool hasFixedAddresses() const { return hasFixedAddresses_; }
  /// `architecture` is the machine name from uname. Returns true for an unknown architecture.
  bool mayRunOn(std::string_view architecture) const;
  /// Whether the headers point beyond the end of the file.
  bool isCutShort() const { return isCutShort_; }
  /// False once the file has been written over in place. Replacing or deleting it does no harm.
  bool isIntact() const;

  const std::vector<Section>& sections() const { return sections_; }
  const std::vector<Segment>& segments() const { return segments_; }
  const Section* section(std::string_view name) const;
  const Section* codeSectionAt(uint64_t address) const;

  /// Whether the file contains the instructions, which a separate debug file does not.
  bool hasCode() const;
  bool hasDwarf() const;
  bool hasSymbolTable() const;

  const Segment* segmentAt(FileOffset offset) const;
  std::optional<FileOffset> offsetOf(ElfAddress address) const;
  /// The unsigned number of `size` bytes at `offset` in `bytes`, in this file's byte order.
  std::optional<uint64_t> numberAt(std::string_view bytes, size_t offset, size_t size) const;

  /// See heatline::releasePages. `part` lies in bytes().
  void releasePages(std::string_view part) const;

  /// libelf fills a handle lazily and without locks, so each caller needs a handle of its own.
  ElfHandle newHandle() const;
  /// Opens a descriptor with the image's bytes, also if another file has taken its path. Throws Error if it
  /// was written over.
  Descriptor reopen() const;

private:
  ElfImage() = default;
  void readTables();

  std::filesystem::path path_;
  FileIdentity identity_;
  std::string memory_;
  Lazy<Descriptor> copy_;
  ElfHandle elf_;
  std::string_view bytes_;
  BuildId buildId_;
  uint16_t machine_ = 0;
  uint64_t entryPoint_ = 0;
  bool is64Bit_ = false, isBigEndian_ = false, isRelocatable_ = false, isCutShort_ = false;
  bool hasFixedAddresses_ = false;
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
  /// Indexes of the code sections, by address.
  std::vector<size_t> code_;
};

using ImagePointer = std::shared_ptr<const ElfImage>;

}  // namespace heatline
