#include "resolver/index/index_place.h"

#include <elf.h>

#include "resolver/support/error.h"

namespace heatline {
namespace {

/// A reproducible build keeps its mtime and often its size, and only the ctime shows that it was copied over.
std::string identityText(const ElfImage& image) {
  const auto& [device, inode, size, modified] = image.identity();
  return fmt::format("{} {} {} {} {} {}\n", image.buildId().hex(), device, inode, size,
                     modified.time_since_epoch().count(),
                     statusChangeTime(image.path()).value_or(FileTime()).time_since_epoch().count());
}

/// Another build of heatline may read DWARF differently.
const std::string& ownIdentity() {
  static const std::string identity = [] {
    const ImagePointer program = ElfImage::open("/proc/self/exe");
    return program->buildId().empty() ? identityText(*program) : program->buildId().hex() + "\n";
  }();
  return identity;
}

std::filesystem::path attemptNoteOf(std::filesystem::path index) { return index += ".tried"; }

}  // namespace

std::optional<IndexPlace> IndexPlace::of(const std::filesystem::path& folder, const ElfImage& runtime,
                                         const ElfImage& debug, const ElfImage* alt) try {
  // Less than this is read in a few hundredths of a second. Compressed DWARF holds at least twice its size.
  constexpr uint64_t smallest = 4 << 20;
  const Section* info = debug.section(".debug_info");
  const bool isFile = debug.identity().size == debug.bytes().size();
  if (folder.empty() || info == nullptr || !isFile || debug.isRelocatable() ||
      info->bytes.size() * ((info->flags & SHF_COMPRESSED) != 0 ? 2 : 1) < smallest)
    return std::nullopt;
  const size_t name = std::hash<std::string>()(ownIdentity() + realPath(runtime.path()).native());
  return IndexPlace{folder / fmt::format("{:016x}", name), ownIdentity() + identityText(runtime) +
                                                               identityText(debug) +
                                                               (alt != nullptr ? identityText(*alt) : "")};
} catch (const Error&) {
  return std::nullopt;
}

std::unique_ptr<IndexFile> IndexPlace::open() const {
  std::unique_ptr<IndexFile> file = IndexFile::open(path);
  const IndexBlock* block = file ? file->find(IndexBlock::Kind::Identity, 0) : nullptr;
  return block != nullptr && std::ranges::equal(file->memoryOf(*block), identity) ? std::move(file) : nullptr;
}

void IndexPlace::noteAttempt() const try {
  replaceFile(attemptNoteOf(path), identity);
} catch (const Error& error) {
  throw Error("cannot write in {}: {}", path.parent_path().string(), error.what());
}

bool IndexPlace::wasJustTried() const {
  const auto note = identityOf(attemptNoteOf(path));
  return note &&
         std::chrono::abs(std::chrono::system_clock::now() - note->modified) < std::chrono::minutes(10) &&
         readWholeFile(attemptNoteOf(path), identity.size()) == identity;
}

}  // namespace heatline
