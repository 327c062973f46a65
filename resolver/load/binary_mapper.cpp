#include "resolver/load/binary_mapper.h"

#include "resolver/search/places.h"
#include "resolver/search/this_machine.h"
#include "resolver/support/error.h"

namespace heatline {

std::optional<BuildId> BinaryMapper::identify(const Machine& machine, const MappedFile& file,
                                              std::optional<FileTime> recorded) {
  if (!recorded || !isThisMachine(machine.name, machine.release)) return std::nullopt;
  const auto open = [&](const std::filesystem::path& path) {
    ImagePointer image = imageWithInode(path, file.inode, file.generation, *recorded, binaryCache_.images());
    const std::lock_guard lock(mutex_);
    return image ? identified_.emplace_back(std::move(image)) : nullptr;
  };
  if (open(file.path)) {
    // Without its generation, the inode may be that of a later file.
    const bool isProven = !file.listed.empty() && (file.generation == 0 || generationOf(file.path) != 0);
    return isProven ? std::optional(file.listed) : std::nullopt;
  }
  // A process that still runs shows its own files, in its container and after they were replaced.
  if (const std::filesystem::path process = liveProcess(file.pid, *recorded); !process.empty())
    for (const std::filesystem::path& path : {places::under(process / "root", file.path), process / "exe"})
      if (const ImagePointer image = open(path); image && !image->buildId().empty()) return image->buildId();

  // Another file has the path. If it had it when perf ended, the listed build id is not the mapped file's.
  if (const auto changed = statusChangeTime(file.path); !changed || *changed > *recorded) return std::nullopt;
  try {
    if (!file.listed.empty() && !binaryCache_.images().open(file.path)->buildId().matches(file.listed))
      return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  return BuildId();
}

void BinaryMapper::noteMapping(const Object& object, const Mapping& mapping) {
  const std::lock_guard lock(mutex_);
  if (object.kind == Object::Kind::File)
    mappings_.try_emplace(object, CodeMapping{raw(mapping.start), mapping.size, mapping.position});
}

const MappedBinary* BinaryMapper::ifMapped(const Object& object) {
  const std::lock_guard lock(mutex_);
  const auto* mapped = mapped_[{object, RuntimeAddress{}}].ifMade();
  return mapped != nullptr ? mapped->get() : nullptr;
}

std::shared_ptr<const MappedBinary> BinaryMapper::map(const Machine& machine, const Object& object,
                                                      std::optional<FileTime> recorded, Tasks& tasks) {
  std::unique_lock lock(mutex_);
  // Only the kernel's MappedBinary depends on the machine, which merging profiles may change.
  const bool isKernel = object.kind == Object::Kind::Kernel;
  const auto& mapped = mapped_[{object, isKernel ? machine.kernelSymbolAddress : RuntimeAddress{}}];
  const auto mapping = mappings_.contains(object) ? std::optional(mappings_[object]) : std::nullopt;
  lock.unlock();
  return mapped.get([&] {
    auto made =
        std::make_shared<const MappedBinary>(machine, object, recorded, mapping, finder_, binaryCache_);
    if (made->binary() && !made->binary()->hasIndex()) made->binary()->inflateAhead(tasks);
    if (made->binary()) tasks.add([binary = made->binary()](unsigned) { binary->symbols(); });
    if (isKernel && !made->binary())
      tasks.addFirst([list = kallsymsOf(machine, object.buildId)](unsigned) { list->readAhead(); });
    return made;
  });
}

std::shared_ptr<const Kallsyms> BinaryMapper::kallsymsOf(const Machine& machine, const BuildId& kernel) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Kallsyms>& list = kallsyms_[{kernel, machine.kernelSymbolAddress}];
  if (!list)
    list = std::make_shared<const Kallsyms>(
        Kallsyms::Kernel{kernel, machine.release, machine.kernelSymbol, machine.kernelSymbolAddress},
        finder_.search());
  return list;
}

}  // namespace heatline
