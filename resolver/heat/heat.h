#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "resolver/heat/symbolized_profile.h"
#include "resolver/support/error.h"

namespace heatline {

/// Selects the samples that count. A field that is not set matches every sample.
struct SampleFilter {
  std::optional<int32_t> pid;
  std::optional<int32_t> tid;
  std::string command;
  /// Only stacks through this function: a NamePattern, or a key from Frames::keyOf.
  std::string function;
  /// It needs a profile that was read with its times; see requireTimes().
  std::optional<TimeRange> time;
  /// Selects one of several merged profiles.
  std::optional<uint32_t> run;
  std::vector<int32_t> withoutThreads;
  /// No stacks through these: functions as in `function`, and lines as keys that start with '@'.
  std::vector<std::string> without;
  /// The lines that those keys stand for in one profile. Only its source texts can tell.
  std::vector<LineId> withoutLines;
  bool operator==(const SampleFilter&) const = default;
};

/// A way to charge a sample to lines and functions. A sample counts at most once under each.
enum class Metric : uint8_t {
  /// To every frame of the stack.
  Total,
  /// To every frame of the sampled instruction's inline chain.
  WithInlined,
  /// To the innermost frame of that instruction.
  Self,
  /// To the innermost frame of the stack that is in the workspace.
  Own,
};

/// One event's counts on a line or function, with a column for each Metric.
struct Sums {
  Count self, withInlined, total, own;

  /// In the order of Metric.
  static constexpr std::array columns{&Sums::total, &Sums::withInlined, &Sums::self, &Sums::own};
  Count& operator[](Metric metric) { return this->*columns[static_cast<size_t>(metric)]; }
  const Count& operator[](Metric metric) const { return this->*columns[static_cast<size_t>(metric)]; }
};

struct ObjectHeat {
  Count self;
  bool onStack = false;
  /// The part of `self` that has no line, by reason.
  std::map<Reason, Count> unresolved;
  std::map<Reason, Count> caveats;
};

/// The sums for one event and filter.
struct Heat {
  EventId event{};
  /// By a file's index: whether it counts as the user's own.
  std::vector<bool> ownFiles;
  /// The number of runs that the sums are the mean of. `ending` and `passing` are not divided by it.
  uint32_t runs = 1;
  /// All selected samples. Shares are fractions of this count.
  Count all;
  /// The part of `all` whose innermost frame has a line, and the part with any frame in the workspace.
  Count onLines, own;
  Table<LineId, Sums> lines;
  Table<FunctionId, Sums> functions;
  /// By the line where a definition starts, over all its template instances.
  Table<LineId, Sums> definitions;
  Table<ObjectId, ObjectHeat> objects;
  Table<LocationId, Count> locations;
  /// By StackTree node: the samples that end there, and those that pass through too.
  std::vector<Count> ending, passing;
  /// If the event is a wait, the selected waits by event, stack and waker. They are not divided by `runs`.
  std::map<std::tuple<EventId, StackId, StackId>, Count> waits;
};

/// Throws Error unless a time range can be applied to the event.
void requireTimes(const Profile& profile, EventId event);

/// By the index of a tally: whether it is of `event` and passes all of the filter but its time range.
std::vector<bool> talliesPassing(const SymbolizedProfile& symbolized, EventId event,
                                 const SampleFilter& filter);

/// Visits the tallies of `event` that the filter lets through. With a time range, each sample comes alone.
void forEachTally(const SymbolizedProfile& symbolized, EventId event, const SampleFilter& filter,
                  const std::function<void(const Tally&)>& visit);

/// Without `ownFiles`, the files in the workspace are the user's own.
Heat sumUp(const SymbolizedProfile& symbolized, EventId event, const SampleFilter& filter,
           std::vector<bool> ownFiles = {});

/// Turns the sums over several merged profiles into their means.
void average(Heat& heat, uint32_t runs);

/// By StackTree node: the frame that its samples are charged to, or null.
std::vector<const Frame*> innermostOwnFrames(const SymbolizedProfile& symbolized, const Heat& heat);

/// The functions that a key or a NamePattern stands for.
std::vector<FunctionId> functionsNamed(const Frames& frames, const std::string& name);
/// Returns the error for a name that matches no function. It suggests the nearest names.
Error unsampledFunctionError(const Frames& frames, const std::string& name);

}  // namespace heatline
