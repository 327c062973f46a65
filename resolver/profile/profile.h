#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/core/address.h"
#include "resolver/core/build_id.h"
#include "resolver/core/count.h"
#include "resolver/core/problem.h"
#include "resolver/profile/probe_events.h"
#include "resolver/profile/timed_samples.h"
#include "resolver/support/files.h"
#include "resolver/support/table.h"

namespace heatline {

enum class EventId : uint32_t {};
enum class ThreadId : uint32_t {};
enum class ObjectId : uint32_t {};
enum class LocationId : uint32_t {};
enum class RecordedFramesId : uint32_t {};
enum class StackId : uint32_t {};

enum class Format { PerfData, Pprof, PerfScript, Folded, Gperftools, Callgrind, Firefox, Heaptrack };

/// Returns the format's display name, such as "perf.data".
std::string_view nameOf(Format format);

/// How call stacks were taken. Most formats do not say.
enum class StackKind : uint8_t { Unknown, None, FramePointer, Lbr, Dwarf };

/// Returns a display name, such as "frame-pointer stacks".
std::string_view nameOf(StackKind kind);

/// How far a sample's address may lie from the instruction that caused it.
enum class Skid : uint8_t {
  Unknown,
  None,
  /// A timer's interrupt waits for the running instruction to end.
  Timer,
  /// A hardware counter's interrupt comes some instructions late.
  Counter,
};

struct Event {
  /// Unique in its profile.
  std::string name;
  /// What a weight counts: "nanoseconds", "bytes", "count" or a pprof's own word.
  std::string unit;
  StackKind stacks = StackKind::Unknown;
  /// False if the profile has only weights, so that the numbers of samples are stand-ins.
  bool hasSampleCounts = true;
  /// An event with parts has no tallies of its own. It is the sum of these others.
  std::vector<EventId> parts;
  Skid skid = Skid::Unknown;
  /// Whether a sample is a stretch of time that a thread spent off the CPU.
  bool isWait = false;
  /// Whether heatline made the event, which the recording does not list.
  bool isDerived = false;
  /// Whether some of its samples have no entry in Profile::timedSamples.
  bool lacksTimes = false;
  /// Whether everything was counted, so that there is no sampling noise.
  bool isExact = false;

  /// Whether the weight says more than the number of samples does.
  bool isShownByWeight() const { return isWait || unit == "bytes"; }

  /// Returns the name without the precision and host modifiers that perf adds by itself. Those do not change
  /// what is counted.
  std::string plainName() const;
};

/// A thread with one command name: exec or a rename starts a new Thread. Ids are 0 if the format has none.
struct Thread {
  int32_t pid = 0;
  int32_t tid = 0;
  std::string command;
  /// The 0-based index of the merged profile that the thread comes from.
  uint32_t run = 0;

  auto operator<=>(const Thread&) const = default;
};

/// A binary or memory region that contains code.
struct Object {
  enum class Kind : uint8_t {
    File,       ///< An executable or library. Positions are file offsets.
    Vdso,       ///< Positions are offsets in its image.
    Kernel,     ///< Kernel code outside modules. Positions are runtime addresses.
    Module,     ///< Positions count from `start`.
    Jit,        ///< Anonymous memory of process `pid`. Positions are runtime addresses.
    Generated,  ///< BPF programs and the kernel's trampolines. Positions are runtime addresses.
    Unmapped,   ///< No mapping is known. Positions are runtime addresses.
    None,       ///< The format has no binaries. Locations have only RecordedFrames.
  };

  Kind kind = Kind::File;
  /// The recorded path, or "[kernel.kallsyms]", "[vdso]", "[jit]" or "[unknown]".
  std::string path;
  BuildId buildId;
  /// The file's inode and its generation when it was mapped, or 0.
  uint64_t inode = 0;
  uint32_t generation = 0;
  /// Whether another file has taken its path since it was mapped, or had the path outside its container.
  bool isDisplaced = false;
  int32_t pid = 0;
  /// How long before the end of the recording process `pid` can have started, in nanoseconds, if that is
  /// known.
  std::optional<uint64_t> processAge;
  RuntimeAddress start{};
  /// Whether a file's positions are ELF addresses instead of file offsets.
  bool hasElfAddresses = false;
  /// Whether those count from the address of its first segment.
  bool countsFromFirstSegment = false;

  auto operator<=>(const Object&) const = default;
};

/// A mapped file that the kernel did not give a build id.
struct MappedFile {
  std::string_view path;
  /// A process that mapped it.
  int32_t pid = 0;
  uint64_t inode = 0;
  /// Is 0 if it is not known.
  uint32_t generation = 0;
  /// The build id of whatever file had the path when perf ended, or none.
  BuildId listed;
};

/// A frame as the profile itself names it. Line 0 means that the line is unknown.
struct RecordedFrame {
  /// The mangled or demangled name.
  std::string function;
  std::string file;
  uint32_t line = 0;
  /// The line where the function starts.
  uint32_t functionLine = 0;
  auto operator<=>(const RecordedFrame&) const = default;
};

/// The symbol information that a profile records for a location, instead of or in addition to its position.
struct RecordedFrames {
  /// The inline chain, innermost first. If it has line numbers, it is used as is. Otherwise it is the
  /// fallback for when the binary cannot be found.
  std::vector<RecordedFrame> frames;
  /// Whether Location::position is valid.
  bool hasPosition = false;
  /// The instruction's distance from the start of the symbol that the outermost frame names. It is
  /// preferred to the position.
  std::optional<uint64_t> symbolOffset;
  /// The instruction's offset in its page. With `symbolOffset`, it distinguishes symbols of the same name.
  uint16_t inPage = 0;
  /// For the place of a probe's hits: the event, whose name says which line was meant.
  std::string probe;
  auto operator<=>(const RecordedFrames&) const = default;
};

/// An instruction to look up. Return addresses are already adjusted to point into the call instruction.
struct Location {
  ObjectId object{};
  RecordedFramesId recorded = noId<RecordedFramesId>;
  /// Object::Kind defines what the position means.
  uint64_t position = 0;
  bool operator==(const Location&) const = default;
};

/// A stack is its innermost location and the stack of its caller, which has a smaller id.
struct StackNode {
  StackId caller = noId<StackId>;
  LocationId location{};
  bool operator==(const StackNode&) const = default;
};

/// All samples of one event, thread, stack and waker.
struct Tally {
  EventId event;
  ThreadId thread;
  StackId stack;
  Count count;
  /// For waits: the stack of the thread that ended them, if that was recorded.
  StackId waker = noId<StackId>;
};

/// What one call instruction spent in its callee, in a profile that has no stacks.
struct CallCost {
  EventId event;
  /// The callee's entry, under the call.
  StackId stack;
  Count count;
  /// Whether the callee was running already, so that an outer call has this cost too.
  bool isRecursive = false;
};

/// A range of an object that was mapped into a process at some time. Kernel mappings have pid -1.
struct Mapping {
  int32_t pid = 0;
  RuntimeAddress start{};
  uint64_t size = 0;
  ObjectId object{};
  /// The position of `start` in the object, as Object::Kind defines positions.
  uint64_t position = 0;
  auto operator<=>(const Mapping&) const = default;
};

/// The recorded machine, as far as the profile tells.
struct Machine {
  /// The host name, architecture and release as uname prints them: "build3", "x86_64", "6.1.0-50-amd64".
  std::string name;
  std::string architecture;
  std::string release;
  uint32_t cpus = 0;
  /// A kernel symbol, such as "_text", and its runtime address, which gives the KASLR slide. The address is 0
  /// if the kernel hid it.
  std::string kernelSymbol;
  RuntimeAddress kernelSymbolAddress{};
  /// Whether the recording maps the x86-64 entry trampolines. The reader then gives their samples the
  /// runtime address of the code that they alias.
  bool hasTrampolineMaps = false;
};

/// Identifies the version of a source file that a binary was compiled from.
struct SourceStamp {
  /// A time at or after the compilation. Unknown for a piped profile that carries its own line numbers.
  std::optional<FileTime> time;
  /// The 16-byte MD5 of the source, or empty.
  std::string md5;
  /// The binary's build id, if there is a binary.
  BuildId buildId;

  bool operator==(const SourceStamp&) const = default;
};

/// The stamps of each source file, keyed by its path.
using SourceStamps = std::map<std::string, std::vector<SourceStamp>>;

/// The result of every reader. Equal stacks are merged, so the size depends on the number of distinct stacks.
struct Profile {
  Format format = Format::PerfData;
  Machine machine;
  /// perf's own command line, or the program's in callgrind's file. Empty unless all of one run is here.
  std::vector<std::string> commandLine;
  /// Nanoseconds from the first sample to the end of the last; 0 without times.
  uint64_t duration = 0;
  /// Nanoseconds from the first record of any kind to the last, if that is more.
  uint64_t elapsed = 0;
  Table<EventId, Event> events;
  /// The event that the profile wants to be shown first.
  std::optional<EventId> preferredEvent;
  Table<ThreadId, Thread> threads;
  Table<ObjectId, Object> objects;
  Table<RecordedFramesId, RecordedFrames> recordedFrames;
  Table<LocationId, Location> locations;
  Table<StackId, StackNode> stacks;
  std::vector<Tally> tallies;
  /// The samples that have a time, if ReadOptions::keepTimes is set.
  TimedSamples timedSamples;
  std::vector<CallCost> calls;
  /// How often the instructions ran, if the profile counted all of them.
  std::map<LocationId, int64_t> executions;
  /// By a probe's location and the name of its argument.
  std::map<LocationId, std::map<std::string, FetchedValues>> fetched;
  std::vector<Mapping> mappings;
  /// The source versions that the lines in `recordedFrames` refer to, if the profile states them.
  SourceStamps sources;
  /// Whether `heatline export` wrote it.
  bool isExport = false;
  /// How many profiles were summed into the export. For several files, it is the most of any.
  uint32_t summedRuns = 1;
  /// pprof's regular expressions for functions to leave out of the stacks, and for exceptions to that.
  std::string dropFrames, keepFrames;
  std::vector<Problem> problems;

  /// Whether it comes from probes or from callgrind, and not from sampling.
  bool countsRuns() const { return hasProbes() || format == Format::Callgrind; }
  bool hasProbes() const {
    return format == Format::PerfData && std::ranges::any_of(events, [](const Event& event) {
             return ProbeName::parse(event.name).has_value();
           });
  }

  /// Whether the tallies of `recorded` count for `event`.
  bool includes(EventId event, EventId recorded) const {
    const std::vector<EventId>& parts = events[event].parts;
    return recorded == event || std::ranges::find(parts, recorded) != parts.end();
  }
};

}  // namespace heatline
