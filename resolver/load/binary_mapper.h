#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "resolver/api/environment.h"
#include "resolver/binary/mapped_binary.h"
#include "resolver/support/lazy.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// Ties each object of one load to its binary, once. Any thread may call it.
class BinaryMapper {
public:
  BinaryMapper(const Environment& environment, BinaryCache& binaryCache)
      : binaryCache_(binaryCache), finder_(environment.search, binaryCache.images(), environment.job) {}

  /// It starts `tasks` on what resolving will need. `recorded` is when the profile was last written.
  std::shared_ptr<const MappedBinary> map(const Machine& machine, const Object& object,
                                          std::optional<FileTime> recorded, Tasks& tasks);
  /// For an object that is not the kernel. Null unless it has been bound.
  const MappedBinary* ifMapped(const Object& object);
  std::shared_ptr<const Kallsyms> kallsymsOf(const Machine& machine, const BuildId& kernel);

private:
  BinaryCache& binaryCache_;
  Finder finder_;
  std::mutex mutex_;
  std::map<std::pair<Object, RuntimeAddress>, Lazy<std::shared_ptr<const MappedBinary>>> mapped_;
  std::map<std::pair<BuildId, RuntimeAddress>, std::shared_ptr<const Kallsyms>> kallsyms_;
};

}  // namespace heatline
