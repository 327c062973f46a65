#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "resolver/api/environment.h"
#include "resolver/binary/binding.h"
#include "resolver/support/lazy.h"
#include "resolver/support/tasks.h"

namespace heatline {

/// Ties each object of one load to its binary, once. Any thread may call it.
class Binder {
public:
  Binder(const Environment& environment, Library& library)
      : library_(library), finder_(environment.search, library.images(), environment.job) {}

  /// It starts `tasks` on what resolving will need. `recorded` is when the profile was last written.
  std::shared_ptr<const Binding> bind(const Machine& machine, const Object& object,
                                      std::optional<FileTime> recorded, Tasks& tasks);
  /// For an object that is not the kernel. Null unless it has been bound.
  const Binding* ifBound(const Object& object);
  std::shared_ptr<const Kallsyms> kallsymsOf(const Machine& machine, const BuildId& kernel);

private:
  Library& library_;
  Finder finder_;
  std::mutex mutex_;
  std::map<std::pair<Object, RuntimeAddress>, Lazy<std::shared_ptr<const Binding>>> bound_;
  std::map<std::pair<BuildId, RuntimeAddress>, std::shared_ptr<const Kallsyms>> kallsyms_;
};

}  // namespace heatline
