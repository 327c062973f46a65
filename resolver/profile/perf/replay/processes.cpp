#include "resolver/profile/perf/replay/processes.h"

#include <algorithm>
#include <set>
#include <utility>

#include "resolver/profile/limits.h"
#include "resolver/profile/perf/records/limits.h"
#include "resolver/support/error.h"
#include "resolver/support/hash.h"

namespace heatline::perf {
namespace {

/// A task can still be sampled just after its exit record, so this many exited tasks are kept.
constexpr size_t rememberedExits = 1024;
/// The kernel limits a command to 15 bytes, but simpleperf stores whole package names.
constexpr size_t longestCommand = 256;

}  // namespace

Task& Processes::task(int32_t pid, int32_t tid) {
  if (lastAsked_ && lastAsked_->tid == tid && lastAsked_->process->pid == pid) return *lastAsked_;
  if (const auto found = tasks_.find(pack(pid, tid)); found != tasks_.end())
    return *(lastAsked_ = &found->second);

  std::shared_ptr<Process> process = processes_[pid].lock();
  const auto leader = tasks_.find(pack(pid, pid));
  std::string command = leader != tasks_.end() ? leader->second.command : pid == 0 ? "swapper" : "";
  return start(process ? std::move(process) : newProcess(pid), tid, std::move(command));
}

bool Processes::applyComm(const Record& record, uint64_t time) {
  Cursor fields = record.fields();
  const int32_t pid = fields.i32();
  const int32_t tid = fields.i32();
  const std::string_view command = fields.trailingText();
  if (!fields.ok()) return false;

  Task& renamed = task(pid, tid);
  renamed.command = command.substr(0, longestCommand);
  renamed.thread = noId<ThreadId>;
  if (record.misc & PERF_RECORD_MISC_COMM_EXEC) {
    // A thread that calls exec takes the place of its leader, whose exit has been recorded.
    renamed.exited = false;
    if (!command_) command_ = pid;
    const std::shared_ptr<Process> old = std::exchange(renamed.process, newProcess(pid));
    renamed.process->beforeExec = old->space;
    renamed.process->started = time;
  }
  return true;
}

bool Processes::applyFork(const Record& record, uint64_t time) {
  Cursor fields = record.fields();
  const int32_t pid = fields.i32();
  const int32_t parentPid = fields.i32();
  const int32_t tid = fields.i32();
  const int32_t parentTid = fields.i32();
  if (!fields.ok()) return false;

  const Task& parent = task(parentPid, parentTid);
  std::shared_ptr<Process> process = parent.process;
  if (pid != parentPid && pid != tid) {
    process = task(pid, pid).process;
  } else if (pid != parentPid) {
    process = newProcess(pid);
    // This flag marks a fork that perf synthesized for a running process, whose own mmap records follow.
    if (!(record.misc & PERF_RECORD_MISC_FORK_EXEC)) {
      process->space = parent.process->space;
      process->program = parent.process->program;
      process->started = time;
    }
  }
  start(std::move(process), tid, parent.command);
  return true;
}

bool Processes::applyExit(const Record& record) {
  Cursor fields = record.fields();
  const int32_t pid = fields.i32();
  fields.skip(4);
  const int32_t tid = fields.i32();
  if (!fields.ok()) return false;

  task(pid, tid).exited = true;
  recentExits_.push_back(pack(pid, tid));
  if (recentExits_.size() <= rememberedExits) return true;

  const auto oldest = tasks_.find(recentExits_.front());
  recentExits_.pop_front();
  if (oldest != tasks_.end() && oldest->second.exited) {
    const int32_t itsPid = oldest->second.process->pid;
    tasks_.erase(oldest);
    lastAsked_ = nullptr;
    if (processes_[itsPid].expired()) processes_.erase(itsPid);
  }
  return true;
}

void Processes::noteSample(Process& process, Mode mode) {
  process.sampled = true;
  if (mode != Mode::User || !process.beforeExec) return;
  process.beforeExec.reset();
  process.version = ++lastVersion_;
}

void Processes::map(Process& process, const Map& map) {
  if (process.beforeExec || !process.space->isExtendedBy(map)) process.version = ++lastVersion_;
  changeSpace(process, [&](AddressSpace& space) { space.insert(map); });
}

void Processes::mapFile(Process& process, const Map& file) {
  std::optional<Map>& program = process.program;
  if (!program) program = file;
  if (file.image != program->image || file.start - file.position != program->start - program->position ||
      file.start < program->start) {
    // Where exec was not recorded, another program takes the place of the first.
    if (file.start < program->end && program->start < file.end) program->end = program->start;
    return map(process, file);
  }
  // In a process that perf attaches to, text that was moved earlier is anonymous memory between the file's
  // parts.
  const uint64_t start = file.start == process.movedTextEnd ? std::min(program->end, file.start) : file.start;
  program->end = std::max(program->end, file.end);
  map(process, {start, file.end, file.position - (file.start - start), file.image});
}

void Processes::mapAnonymous(Process& process, const Map& memory) {
  map(process, memory);
  if (!process.program) return;
  const Map& program = *process.program;
  if (memory.start == program.end) process.movedTextEnd = memory.end;
  if (const uint64_t start = std::max(memory.start, program.start), end = std::min(memory.end, program.end);
      start < end)
    map(process, {start, end, program.position + (start - program.start), program.image});
}

void Processes::unmap(Process& process, uint64_t start, uint64_t end) {
  if (!process.space->overlaps(start, end)) return;
  process.version = ++lastVersion_;
  changeSpace(process, [&](AddressSpace& space) { space.erase(start, end); });
}

std::vector<const Process*> Processes::living() const {
  std::vector<const Process*> living;
  for (const auto& [pid, process] : processes_)
    if (!process.expired()) living.push_back(process.lock().get());
  std::ranges::sort(living, {}, &Process::pid);
  return living;
}

bool Processes::isCommandOutlived() const {
  std::set<int32_t> running;
  for (const auto& [key, task] : tasks_)
    if (!task.exited && task.process->started != 0) running.insert(task.process->pid);
  return command_ && !running.empty() && !running.contains(*command_);
}

Task& Processes::start(std::shared_ptr<Process> process, int32_t tid, std::string command) {
  if (tasks_.size() == limits::threads)
    throw Error("the recording has more than {} threads, which is the limit", limits::threads);
  Task& task = tasks_[pack(process->pid, tid)];
  task = {.tid = tid, .process = std::move(process), .command = std::move(command)};
  return task;
}

std::shared_ptr<Process> Processes::newProcess(int32_t pid) {
  auto process =
      std::make_shared<Process>(Process{.pid = pid, .space = newSpace({}), .version = ++lastVersion_});
  processes_[pid] = process;
  return process;
}

std::shared_ptr<AddressSpace> Processes::newSpace(const AddressSpace& original) {
  liveMaps_ += original.maps().size();
  return {new AddressSpace(original), [this](const AddressSpace* space) {
            liveMaps_ -= space->maps().size();
            delete space;
          }};
}

void Processes::changeSpace(Process& process, const std::function<void(AddressSpace&)>& change) {
  if (process.space.use_count() > 1) process.space = newSpace(*process.space);
  liveMaps_ -= process.space->maps().size();
  change(*process.space);
  liveMaps_ += process.space->maps().size();
  if (liveMaps_ > limits::perfLiveMaps)
    throw Error("the recording has more than {} mappings at a time, which is the limit",
                limits::perfLiveMaps);
}

}  // namespace heatline::perf
