#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "resolver/profile/perf/records/record.h"
#include "resolver/profile/perf/replay/address_space.h"
#include "resolver/profile/profile.h"

namespace heatline::perf {

struct Process {
  int32_t pid = 0;
  /// Shared with the parent until either maps something.
  std::shared_ptr<AddressSpace> space;
  /// The address space before exec. Samples taken during exec still have the old program's frames, so these
  /// maps are a fallback until the new program's first user-mode sample.
  std::shared_ptr<AddressSpace> beforeExec;
  /// A cache key for address lookups. It is unique to the process, and changes whenever a mapped address
  /// would resolve differently. A JIT that remaps its growing code area does not change it.
  uint32_t version = 0;
  bool sampled = false;
  /// The time of its fork or exec. It is 0 for a process that is older than the recording.
  uint64_t started = 0;
  /// The main program's code, which is the first file that a process maps and is never unloaded.
  std::optional<Map> program;
  /// Where anonymous memory ends that directly follows `program`.
  std::optional<uint64_t> movedTextEnd;
};

/// A thread, which the kernel calls a task.
struct Task {
  int32_t tid = 0;
  std::shared_ptr<Process> process;
  std::string command;
  bool exited = false;

  /// Set by the first sample after the task starts or is renamed.
  ThreadId thread = noId<ThreadId>;
};

/// The recorded machine's processes and threads, as of the record being read.
class Processes {
public:
  /// Returns the task, creating it if it is unknown. The reference is valid until the next applyExit().
  Task& task(int32_t pid, int32_t tid);

  /// Each returns false for a damaged record.
  bool applyComm(const Record& record, uint64_t time);
  bool applyFork(const Record& record, uint64_t time);
  bool applyExit(const Record& record);

  void noteSample(Process& process, Mode mode);
  void mapFile(Process& process, const Map& file);
  /// Where the memory lies over the main program's code, that code was copied there, as is done for huge
  /// pages.
  void mapAnonymous(Process& process, const Map& memory);
  void unmap(Process& process, uint64_t start, uint64_t end);

  /// Returns the live processes, sorted by pid.
  std::vector<const Process*> living() const;
  /// Whether the first process that ran a program has ended, and another has not.
  bool isCommandOutlived() const;

private:
  void map(Process& process, const Map& map);
  Task& start(std::shared_ptr<Process> process, int32_t tid, std::string command);
  std::shared_ptr<Process> newProcess(int32_t pid);
  std::shared_ptr<AddressSpace> newSpace(const AddressSpace& original);
  void changeSpace(Process& process, const std::function<void(AddressSpace&)>& change);

  /// The maps in all address spaces. It must outlive those.
  size_t liveMaps_ = 0;
  std::unordered_map<uint64_t, Task> tasks_;
  std::unordered_map<int32_t, std::weak_ptr<Process>> processes_;
  std::deque<uint64_t> recentExits_;
  std::optional<int32_t> command_;
  Task* lastAsked_ = nullptr;
  uint32_t lastVersion_ = 0;
};

}  // namespace heatline::perf
