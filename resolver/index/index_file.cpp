#include "resolver/index/index_file.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "resolver/support/error.h"
#include "resolver/support/pages.h"

namespace heatline {
namespace {

struct IndexTrailer {
  uint32_t blocks, checksum;
};

uint32_t checksumOf(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

template <class T>
std::string_view bytesOfAll(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::pair<IndexBlock::Kind, uint64_t> orderOf(const IndexBlock& block) { return {block.kind, block.key}; }

}  // namespace

std::unique_ptr<IndexFile> IndexFile::open(const std::filesystem::path& path) try {
  const Descriptor descriptor = openRegularFile(path);
  const size_t size = identityOf(descriptor).value_or(FileIdentity()).size;
  IndexTrailer trailer{};
  void* const start = size < sizeof trailer ? MAP_FAILED
                                            : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_NORESERVE, descriptor.get(), 0);
  if (start == MAP_FAILED) return nullptr;
  std::unique_ptr<IndexFile> file(new IndexFile({static_cast<char*>(start), size}));

  std::memcpy(&trailer, file->memory_.last(sizeof trailer).data(), sizeof trailer);
  if (trailer.blocks == 0 || trailer.blocks > (size - sizeof trailer) / sizeof(IndexBlock)) return nullptr;
  const size_t listSize = trailer.blocks * sizeof(IndexBlock), listStart = size - sizeof trailer - listSize;
  file->blocks_.resize(trailer.blocks);
  std::memcpy(file->blocks_.data(), &file->memory_[listStart], listSize);
  heatline::releasePages({&file->memory_[listStart], listSize});
  const auto isInside = [&](const IndexBlock& block) {
    return block.offset <= listStart && block.size <= listStart - block.offset;
  };
  const bool isSound = checksumOf(bytesOfAll(std::span(file->blocks_))) == trailer.checksum &&
                       std::ranges::all_of(file->blocks_, isInside) &&
                       std::ranges::is_sorted(file->blocks_, {}, orderOf);
  return isSound ? std::move(file) : nullptr;
} catch (const Error&) {
  return nullptr;
}

IndexFile::~IndexFile() { munmap(memory_.data(), memory_.size()); }

std::span<const IndexBlock> IndexFile::blocksOf(IndexBlock::Kind kind) const {
  return std::ranges::equal_range(blocks_, kind, {}, &IndexBlock::kind);
}

const IndexBlock* IndexFile::find(IndexBlock::Kind kind, uint64_t key) const {
  const auto found = std::ranges::lower_bound(blocks_, std::pair(kind, key), {}, orderOf);
  return found != blocks_.end() && orderOf(*found) == std::pair(kind, key) ? &*found : nullptr;
}

std::string_view IndexFile::read(const IndexBlock& block) const {
  const std::string_view bytes = bytesOfAll(memoryOf(block));
  if (checksumOf(bytes) != block.checksum) throw Error("a block of the index is damaged");
  return bytes;
}

bool IndexFile::isWhole() const {
  return std::ranges::all_of(blocks_, [&](const IndexBlock& block) {
    return checksumOf(bytesOfAll(memoryOf(block))) == block.checksum;
  });
}

void IndexFile::releasePages() const {
  // A section may have been inflated over its copy.
  size_t end = memory_.size();
  for (const IndexBlock& section : blocksOf(IndexBlock::Kind::Section))
    end = std::min<size_t>(end, section.offset);
  heatline::releasePages({memory_.data(), end});
}

IndexFileWriter::IndexFileWriter(std::filesystem::path path)
    : path_(std::move(path)),
      file_(::open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600)) {
  if (!file_) throw Error("cannot write in {}: {}", path_.parent_path().string(), std::strerror(errno));
}

void IndexFileWriter::append(std::string_view bytes) {
  constexpr size_t bufferSize = 1 << 20;
  size_ += bytes.size();
  if (buffer_.size() + bytes.size() <= bufferSize) {
    buffer_ += bytes;
    return;
  }
  writeAll(std::exchange(buffer_, {}));
  writeAll(bytes);
}

void IndexFileWriter::writeAll(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written <= 0) throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
    bytes.remove_prefix(written);
  }
}

void IndexFileWriter::add(IndexBlock::Kind kind, uint64_t key, std::string_view bytes) {
  blocks_.push_back({kind, checksumOf(bytes), key, size_, bytes.size()});
  append(bytes);
}

void IndexFileWriter::finish() && {
  std::ranges::sort(blocks_, {}, orderOf);
  const std::string_view list = bytesOfAll(std::span(blocks_));
  const IndexTrailer trailer{static_cast<uint32_t>(blocks_.size()), checksumOf(list)};
  append(list);
  append(bytesOfAll(std::span(&trailer, 1)));
  writeAll(buffer_);
  unlink(path_.c_str());
  // Another process may have been quicker, with the same content.
  if (linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file_.get()).c_str(), AT_FDCWD, path_.c_str(),
             AT_SYMLINK_FOLLOW) != 0 &&
      errno != EEXIST)
    throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

}  // namespace heatline
