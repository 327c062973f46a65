#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "resolver/support/files.h"

/// An index is a file of blocks that are mapped and read in place. Each has a checksum of its own, so that a
/// lookup verifies only what it reads. Numbers have this machine's byte order.
///
///     the blocks, then their IndexBlocks by kind and key, then their count and checksum
namespace heatline {

struct IndexBlock {
  enum class Kind : uint32_t {
    Identity,
    Sources,
    Files,
    Functions,
    Chains,
    Shapes,
    Exits,
    Rules,
    Holders,
    Section
  };
  Kind kind;
  uint32_t checksum;
  uint64_t key, offset, size;
};

class IndexFile {
public:
  /// Returns null if the file is missing, or if its list of blocks is damaged.
  static std::unique_ptr<IndexFile> open(const std::filesystem::path& path);
  IndexFile(const IndexFile&) = delete;
  IndexFile& operator=(const IndexFile&) = delete;
  ~IndexFile();

  uint64_t size() const { return memory_.size(); }
  /// By key.
  std::span<const IndexBlock> blocksOf(IndexBlock::Kind kind) const;
  bool isWhole() const;
  /// Returns null if there is no such block.
  const IndexBlock* find(IndexBlock::Kind kind, uint64_t key) const;
  /// Throws Error if the block is damaged.
  std::string_view read(const IndexBlock& block) const;
  /// The block's memory, unverified. Writing to it does not change the file.
  std::span<char> memoryOf(const IndexBlock& block) const {
    return memory_.subspan(block.offset, block.size);
  }
  /// Lets the kernel take back the pages that were read, other than those of sections.
  void releasePages() const;

private:
  explicit IndexFile(std::span<char> memory) : memory_(memory) {}

  std::span<char> memory_;
  /// A copy, since the file could change after the list was checked.
  std::vector<IndexBlock> blocks_;
};

/// Writes a file that has no name until it is whole, so that a kill or a full disk leaves nothing behind. Its
/// methods throw Error.
class IndexFileWriter {
public:
  explicit IndexFileWriter(std::filesystem::path path);

  /// The size that the file would have with one more, empty block.
  uint64_t size() const { return size_ + (blocks_.size() + 2) * sizeof(IndexBlock); }
  void add(IndexBlock::Kind kind, uint64_t key, std::string_view bytes);
  void finish() &&;

private:
  void append(std::string_view bytes);
  void writeAll(std::string_view bytes);

  std::filesystem::path path_;
  Descriptor file_;
  uint64_t size_ = 0;
  std::string buffer_;
  std::vector<IndexBlock> blocks_;
};

}  // namespace heatline
