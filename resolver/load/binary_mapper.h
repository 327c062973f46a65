#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "resolver/api/environment.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/support/lazy.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// Creates the MappedBinary of each object once during a load. The class is thread-safe.
class BinaryMapper {
public:
  BinaryMapper(const Environment& environment, BinaryCache& binaryCache)
      : binaryCache_(binaryCache), finder_(environment.search, binaryCache.images(), environment.job) {}

  /// Implements ReadOptions::identifyFile.
  std::optional<BuildId> identify(const Machine& machine, const MappedFile& file,
                                  std::optional<FileTime> recorded);
  /// Gives map() a mapping that the object's file must fit.
  void noteMapping(const Object& object, const Mapping& mapping);
  /// Also adds tasks that read debug sections and symbols ahead. `recorded` is the profile's modification
  /// time.
  std::shared_ptr<const MappedBinary> map(const Machine& machine, const Object& object,
                                          std::optional<FileTime> recorded, Tasks& tasks);
  /// Returns null unless map() has finished for `object`, which must not be the kernel.
  const MappedBinary* ifMapped(const Object& object);
  std::shared_ptr<const Kallsyms> kallsymsOf(const Machine& machine, const BuildId& kernel);

private:
  BinaryCache& binaryCache_;
  Finder finder_;
  std::mutex mutex_;
  /// The files that identify() opened. The finder takes them by build id for as long as they are open.
  std::vector<ImagePointer> identified_;
  std::map<Object, CodeMapping> mappings_;
  std::map<std::pair<Object, RuntimeAddress>, Lazy<std::shared_ptr<const MappedBinary>>> mapped_;
  std::map<std::pair<BuildId, RuntimeAddress>, std::shared_ptr<const Kallsyms>> kallsyms_;
};

}  // namespace heatline
