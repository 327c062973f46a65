#pragma once

#include <deque>
#include <memory>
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
  std::shared_ptr<AddressSpace> space = std::make_shared<AddressSpace>();
  /// The rest of exec is sampled with the old program's frames on the stack. Until the new program has been
  /// seen to run, its predecessor's maps fill the gaps.
  std::shared_ptr<AddressSpace> beforeExec;
  /// Differs between processes, and changes when a mapped address changes its meaning, so that lookups can be
  /// cached under it. A JIT maps its code area anew each time that grows, which changes none.
  uint32_t version = 0;
  bool sampled = false;
};

/// The kernel's word for a thread.
struct Task {
  int32_t tid = 0;
  std::shared_ptr<Process> process;
  std::string command;
  bool exited = false;

  /// Set by the first sample under this command.
  ThreadId thread = noId<ThreadId>;
  /// Its last stack, outermost first. The next one mostly starts alike.
  std::vector<std::pair<LocationId, StackId>> lastStack;
};

/// The recorded machine's processes and threads, as of the record being read.
class Processes {
public:
  /// One that has not been heard of is made up. Valid until the next exit is applied.
  Task& task(int32_t pid, int32_t tid);

  /// Each returns false for a damaged record.
  bool applyComm(const Record& record);
  bool applyFork(const Record& record);
  bool applyExit(const Record& record);

  void noteSample(Process& process, Mode mode);
  void map(Process& process, const Map& map);
  void unmap(Process& process, uint64_t start, uint64_t end);

  /// In order of pid.
  std::vector<const Process*> living() const;

private:
  Task& start(std::shared_ptr<Process> process, int32_t tid, std::string command);
  std::shared_ptr<Process> newProcess(int32_t pid);
  AddressSpace& spaceToChange(Process& process);
  void checkMapLimit();

  std::unordered_map<uint64_t, Task> tasks_;
  std::unordered_map<int32_t, std::weak_ptr<Process>> processes_;
  std::deque<uint64_t> recentExits_;
  Task* lastAsked_ = nullptr;
  uint32_t lastVersion_ = 0;
  size_t mapsSinceCheck_ = 0;
};

}  // namespace heatline::perf
