#pragma once

#include <linux/perf_event.h>

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace heatline::test {

/// The process that records belong to unless they say otherwise.
constexpr int32_t testPid = 100;

struct PerfEvent {
  /// Without one, the recording does not name the event.
  std::string name = "cpu-clock";
  uint32_t type = PERF_TYPE_SOFTWARE;
  uint64_t config = PERF_COUNT_SW_CPU_CLOCK;
  uint64_t period = 1000;
  /// The fields for counters, branches, registers and stack copies are added when a sample has them.
  uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                    PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
  uint64_t readFormat = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
  uint64_t branchType = PERF_SAMPLE_BRANCH_CALL_STACK;
  /// Its place among the attr's bit fields, for each that is set. 18 is sample_id_all and 20 exclude_guest.
  std::vector<int> flags = {18, 20};
  /// The size of stack copies. A sample with less has reached the top of its stack.
  uint32_t stackSize = 8192;
};

/// In all records, a time that is not given is a microsecond after the last one that was not.
struct PerfMap {
  std::string path;
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
  /// -1 makes it the kernel's.
  int32_t pid = testPid;
  uint64_t inode = 0;
  uint64_t generation = 0;
  /// In hexadecimal, as `perf record --buildid-mmap` puts it in the record.
  std::string buildId;
  bool executable = true;
  /// MMAP instead of MMAP2.
  bool oldRecord = false;
  std::optional<uint64_t> time;
};

struct PerfSample {
  /// An address of the upper half makes it a kernel sample, unless `mode` says otherwise.
  uint64_t ip = 0;
  /// The call chain after `ip`, innermost first, as the kernel gives it. Context markers are added.
  std::vector<uint64_t> callers;
  int32_t pid = testPid;
  /// The pid, unless given.
  std::optional<int32_t> tid;
  size_t event = 0;
  std::optional<uint64_t> period;
  std::optional<uint64_t> time;
  std::optional<uint16_t> mode;
  /// The whole chain word for word, in place of `callers`.
  std::optional<std::vector<uint64_t>> chain;
  /// The counters' values, for the events from the first on.
  std::vector<uint64_t> counters;
  /// The source of each branch.
  std::vector<uint64_t> branches;
  /// By perf's numbers: on x86-64, 6 is rbp, 7 rsp and 8 rip.
  std::map<unsigned, uint64_t> registers;
  /// The words from the stack pointer up.
  std::vector<uint64_t> stack;
  /// A tracepoint's fields, in words.
  std::vector<uint64_t> raw;
};

/// The ways to write one recording.
struct PerfLayout {
  bool pipe = false;
  std::endian order = std::endian::little;
  uint32_t attrSize = 128;
  /// Compresses the records, and cuts the result into pieces of this size.
  size_t compressedPiece = 0;
  /// Puts the pieces in the padded records of perf 6.16.
  bool compressed2 = false;
  bool dropsLastPiece = false;
  /// As perf leaves a file when it is killed.
  bool unfinished = false;
  /// The `data` file of a `perf record --threads` folder.
  bool folderHead = false;
};

/// Writes a perf.data. Records stand in the order of the calls.
///
///     PerfWriter().map({"/bin/app", 0x1000, 0x1000}).sample({0x1010, {0x1234}}, 5).bytes()
class PerfWriter {
public:
  /// An empty text or no CPUs leave the feature out.
  std::string architecture = "x86_64";
  std::string release = "6.1.0";
  std::string hostName = "host";
  uint32_t cpus = 2;

  /// Without any, the recording has one PerfEvent as it comes.
  PerfWriter& event(PerfEvent event);
  /// An entry in the table of build ids. The kernel's path is "[kernel.kallsyms]".
  PerfWriter& buildId(std::string path, std::string hex);

  PerfWriter& map(PerfMap map);
  /// The kernel's text, which starts at `symbol`.
  PerfWriter& kernel(uint64_t start, uint64_t size, const std::string& symbol = "_text");
  PerfWriter& module(std::string path, uint64_t start, uint64_t size);

  PerfWriter& comm(int32_t pid, int32_t tid, const std::string& name, std::optional<uint64_t> time = {});
  PerfWriter& exec(int32_t pid, const std::string& name, std::optional<uint64_t> time = {});
  /// Starts a thread if `pid` is `parent`, and otherwise a process.
  PerfWriter& fork(int32_t parent, int32_t pid, int32_t tid, std::optional<uint64_t> time = {});
  PerfWriter& exit(int32_t pid, int32_t tid, std::optional<uint64_t> time = {});

  PerfWriter& sample(const PerfSample& sample, size_t times = 1);
  PerfWriter& switchOut(int32_t tid, uint64_t time, bool isPreempted = false);
  PerfWriter& switchIn(int32_t tid, uint64_t time);
  /// Says that the first event's buffer lost records.
  PerfWriter& lost(uint64_t time);
  /// Adds an event such as "sched:sched_waking". Each of its fields is a word, and they are signed.
  PerfWriter& tracepoint(const std::string& name, const std::vector<std::string>& fields);
  PerfWriter& round();
  /// Any other record. `payload` follows it, outside its size.
  PerfWriter& record(uint32_t type, std::vector<uint64_t> words, std::string payload = {});

  std::string bytes(const PerfLayout& layout = {}) const;
  /// The records alone, as in a folder's `data.N`.
  std::string records(const PerfLayout& layout = {}) const;

private:
  class Output;
  struct Stamp {
    int32_t pid;
    int32_t tid;
    uint64_t time;
  };

  uint64_t timeOr(std::optional<uint64_t> time);
  /// Adds a record of the kernel's, which ends in its stamp.
  PerfWriter& add(uint32_t type, uint16_t misc, Stamp stamp, std::function<void(Output&)> body);
  PerfWriter& addComm(uint16_t misc, Stamp stamp, const std::string& name);
  PerfWriter& addTask(uint32_t type, int32_t parent, Stamp stamp);
  std::vector<PerfEvent> allEvents() const;
  std::map<uint64_t, std::string> features(const PerfLayout& layout) const;

  std::string tracingData(const PerfLayout& layout) const;

  std::vector<PerfEvent> events_;
  /// The system and format of each tracepoint.
  std::vector<std::pair<std::string, std::string>> formats_;
  std::map<size_t, uint64_t> addedFields_;
  uint64_t registerMask_ = 0;
  std::vector<std::pair<std::string, std::string>> buildIds_;
  std::vector<std::function<void(Output&)>> records_;
  uint64_t clock_ = 1'000'000;
};

}  // namespace heatline::test
