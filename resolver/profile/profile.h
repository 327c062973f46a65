#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/core/address.h"
#include "resolver/core/build_id.h"
#include "resolver/core/count.h"
#include "resolver/core/problem.h"
#include "resolver/support/files.h"
#include "resolver/support/table.h"

namespace heatline {

enum class EventId : uint32_t {};
enum class ThreadId : uint32_t {};
enum class ObjectId : uint32_t {};
enum class LocationId : uint32_t {};
enum class RecordedFramesId : uint32_t {};
enum class StackId : uint32_t {};

enum class Format { PerfData, Pprof, PerfScript, Folded, Gperftools };

/// The name that reports give it, such as "perf.data".
std::string_view nameOf(Format format);

/// How call stacks were taken. Most formats do not say.
enum class StackKind : uint8_t { Unknown, None, FramePointer, Lbr, Dwarf };

/// Such as "frame-pointer stacks".
std::string_view nameOf(StackKind kind);

struct Event {
  /// Unique in its profile.
  std::string name;
  /// What a weight counts: "nanoseconds", "bytes", "count" or a pprof's own word.
  std::string unit;
  StackKind stacks = StackKind::Unknown;

  /// Its name without the letters that perf adds by itself, for precision and for the host. They do not
  /// change what is counted.
  std::string plainName() const;
  bool countsTheSameAs(const Event& other) const {
    return unit == other.unit && plainName() == other.plainName();
  }
};

/// A thread under one command name: exec and renaming start another. Ids are 0 where the format has none.
struct Thread {
  int32_t pid = 0;
  int32_t tid = 0;
  std::string command;
  /// Which of several merged profiles it is from, counted from 0.
  uint32_t run = 0;

  auto operator<=>(const Thread&) const = default;
};

/// Something that holds code.
struct Object {
  enum class Kind : uint8_t {
    File,      ///< An executable or library. Positions are file offsets.
    Vdso,      ///< Positions are offsets in its image.
    Kernel,    ///< Kernel code outside modules. Positions are runtime addresses.
    Module,    ///< Positions count from `start`.
    Jit,       ///< Anonymous memory of process `pid`. Positions are runtime addresses.
    Unmapped,  ///< No mapping is known. Positions are runtime addresses.
    None,      ///< The format has no binaries. Its locations are descriptions alone.
  };

  Kind kind = Kind::File;
  /// As recorded, or "[kernel.kallsyms]", "[vdso]", "[jit]", "[unknown]".
  std::string path;
  BuildId buildId;
  /// The file's inode when it was mapped, or 0.
  uint64_t inode = 0;
  int32_t pid = 0;
  RuntimeAddress start{};

  auto operator<=>(const Object&) const = default;
};

/// A frame as the profile itself names it. Line 0 is no line.
struct RecordedFrame {
  /// Mangled, or readable already.
  std::string function;
  std::string file;
  uint32_t line = 0;
  /// Where the function starts.
  uint32_t functionLine = 0;
  auto operator<=>(const RecordedFrame&) const = default;
};

/// What a profile says of a location, in place of or beside its position.
struct RecordedFrames {
  /// An inline chain, innermost first. With a line in it, it is the answer; otherwise it is the fallback for
  /// when the binary cannot be found.
  std::vector<RecordedFrame> frames;
  /// Whether the location's position means anything.
  bool hasPosition = false;
  /// The instruction's distance from the start of the symbol that the outermost frame names. It is
  /// preferred to the position.
  std::optional<uint64_t> symbolOffset;
  /// With that, its address within its page, which tells symbols of one name apart.
  uint16_t inPage = 0;
  auto operator<=>(const RecordedFrames&) const = default;
};

/// An instruction to look up. A return address has been stepped back into its call already.
struct Location {
  ObjectId object{};
  RecordedFramesId recorded = noId<RecordedFramesId>;
  /// See Object::Kind.
  uint64_t position = 0;
  bool operator==(const Location&) const = default;
};

/// A stack is its innermost location and the stack of its caller, which has a smaller id.
struct StackNode {
  StackId caller = noId<StackId>;
  LocationId location{};
  bool operator==(const StackNode&) const = default;
};

/// All samples of one event, thread and stack.
struct Tally {
  EventId event;
  ThreadId thread;
  StackId stack;
  Count count;
};

/// One sample of a tally.
struct TimedSample {
  /// Nanoseconds since the profile's first sample.
  uint64_t time;
  int64_t weight;
  /// An index into Profile::tallies.
  uint32_t tally;
};

/// A part of an object that was in a process at some time. The kernel's has pid -1.
struct Mapping {
  int32_t pid = 0;
  RuntimeAddress start{};
  uint64_t size = 0;
  ObjectId object{};
  /// The position, in the object's terms, of `start`.
  uint64_t position = 0;
  auto operator<=>(const Mapping&) const = default;
};

/// The recorded machine, as far as the profile tells.
struct Machine {
  /// As uname gives them: "x86_64", "6.1.0-50-amd64".
  std::string architecture;
  std::string release;
  uint32_t cpus = 0;
  /// A kernel symbol, such as "_text", and where it was, which gives the KASLR slide. The address is 0 when
  /// the kernel hid it.
  std::string kernelSymbol;
  RuntimeAddress kernelSymbolAddress{};
  /// Whether the recording maps the x86-64 entry trampolines. The reader then gives their samples the
  /// runtime address of the code that they alias.
  bool hasTrampolineMaps = false;
};

/// What tells the text that a binary was compiled from.
struct SourceStamp {
  /// No earlier than the compilation. Unknown for a profile that has its own lines and came through a pipe.
  std::optional<FileTime> time;
  /// Of the text; 16 bytes, or empty.
  std::string md5;
  /// Of the binary, where there is one.
  BuildId buildId;

  bool operator==(const SourceStamp&) const = default;
};

/// By the path of a source file.
using SourceStamps = std::map<std::string, std::vector<SourceStamp>>;

/// What every reader produces. Equal stacks are merged, so its size follows variety and not length.
struct Profile {
  Format format = Format::PerfData;
  Machine machine;
  /// Nanoseconds from the first sample to the last; 0 without times.
  uint64_t duration = 0;
  Table<EventId, Event> events;
  Table<ThreadId, Thread> threads;
  Table<ObjectId, Object> objects;
  Table<RecordedFramesId, RecordedFrames> recordedFrames;
  Table<LocationId, Location> locations;
  Table<StackId, StackNode> stacks;
  std::vector<Tally> tallies;
  /// The samples that have a time, if ReadOptions::keepTimes is set.
  std::deque<TimedSample> timedSamples;
  /// Whether some sample has no entry in `timedSamples`.
  bool lacksTimes = false;
  std::vector<Mapping> mappings;
  /// The texts that the lines of its descriptions count in, where it says.
  SourceStamps sources;
  /// Whether `heatline export` wrote it.
  bool isExport = false;
  std::vector<Problem> problems;
};

}  // namespace heatline
