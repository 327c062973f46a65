#include "resolver/load/binary_mapper.h"

namespace heatline {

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
  lock.unlock();
  return mapped.get([&] {
    auto made = std::make_shared<const MappedBinary>(machine, object, recorded, finder_, binaryCache_);
    if (made->binary()) made->binary()->inflateAhead(tasks);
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
