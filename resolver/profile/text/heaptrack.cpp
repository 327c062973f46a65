#include "resolver/profile/text/heaptrack.h"

#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/profile/text/lines.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

/// All allocations of one size from one stack.
struct AllocationKind {
  int64_t size;
  StackId stack;
  int64_t made = 0, live = 0, temporary = 0;
  /// How many were live at the peak with this number. It is noted at the first change after that peak.
  int64_t liveAtPeak = 0;
  uint64_t peak = 0;
};

/// Every number in the file is hexadecimal, and strings, locations and stacks are numbered from 1.
class HeaptrackReader {
public:
  explicit HeaptrackReader(Stream& stream) : lines_(stream) {}

  Profile read() && {
    while (const auto line = lines_.next())
      if (std::string_view rest = trim(*line); !rest.empty() && !take(takeWord(rest), rest)) {
        lines_.reject(*line);
        // A lost row would give all later ones the wrong numbers.
        if (!isOneOf(line->substr(0, 1), {"+", "-", "c", "R"})) break;
      }
    addEvent("allocations", false, [](const AllocationKind& kind) { return kind.made; });
    addEvent("allocated", true, [](const AllocationKind& kind) { return kind.made; });
    addEvent("peak", true,
             [&](const AllocationKind& kind) { return kind.peak == peaks_ ? kind.liveAtPeak : kind.live; });
    addEvent("leaked", true, [](const AllocationKind& kind) { return kind.live; });
    addEvent("temporary", false, [](const AllocationKind& kind) { return kind.temporary; });
    Profile& profile = builder_.profile();
    profile.preferredEvent = EventId{0};
    lines_.report(profile.problems);
    if (!isFinished_ && profile.problems.empty())
      profile.problems.push_back(
          {Reason::Truncated, "The profile is cut short, so what the program freed later counts as leaked.",
           "Let heaptrack finish, or copy the file again."});
    return std::move(builder_).finish();
  }

private:
  bool take(std::string_view tag, std::string_view rest) {
    if (tag == "+" || tag == "-") return takeChange(tag == "+", hexNumber(rest));
    if (tag == "s") return takeString(rest);
    if (tag == "i") return takeLocation(rest);
    if (tag == "t") return takeStack(rest);
    if (tag == "a") return takeKind(rest);
    if (tag == "x" || tag == "m")
      throw Error("it is a raw file of heaptrack, without names")
          .withRemedy("pipe it through heaptrack_interpret, or record without --raw");
    if (tag == "v") stringsHaveLengths_ = hexNumber(rest.substr(rest.find(' ') + 1)).value_or(0) >= 3;
    if (const std::string_view program = tag == "X" ? takeWord(rest) : ""; !program.empty())
      thread_.command = program.substr(program.rfind('/') + 1);
    isFinished_ |= tag == "#" && rest.starts_with("ips:");
    return isOneOf(tag, {"v", "X", "c", "R", "I", "A", "S"}) || tag.starts_with('#');
  }

  static void checkRow(size_t number, const char* table) {
    if (number > limits::heaptrackRows)
      throw Error("it has more than {} {}, which is the limit", limits::heaptrackRows, table);
  }

  bool takeString(std::string_view rest) {
    checkRow(strings_.size(), "strings");
    if (stringsHaveLengths_ && !hexNumber(takeWord(rest))) return false;
    strings_.emplace_back(rest);
    return true;
  }

  /// A module, and then a function, a file and a line for each frame.
  bool takeLocation(std::string_view rest) {
    checkRow(locations_.size(), "locations");
    std::vector<uint64_t> fields;
    for (takeWord(rest); !rest.empty();) {
      const auto field = hexNumber(takeWord(rest));
      const bool isLine = fields.size() % 3 == 0 && !fields.empty();
      if (!field || *field >= (isLine ? UINT32_MAX : strings_.size())) return false;
      fields.push_back(*field);
    }
    fields.resize(std::max<size_t>(4, (fields.size() + 1) / 3 * 3 + 1));
    limits::checkStackDepth(fields.size() / 3);
    RecordedFrames recorded;
    for (size_t first = 1; first < fields.size(); first += 3) {
      const RecordedFrame& frame = recorded.frames.emplace_back(RecordedFrame{
          strings_[fields[first]], strings_[fields[first + 1]], static_cast<uint32_t>(fields[first + 2])});
      nameBytes_ += frame.function.size() + frame.file.size();
      if (nameBytes_ > limits::pprofNames)
        throw Error("the names in its frames have more than {} MiB, which is the limit",
                    limits::pprofNames >> 20);
    }
    Object object = noObject();
    if (fields[0] != 0) object.path = strings_[fields[0]];
    locations_.push_back(builder_.location({builder_.object(object), builder_.recorded(recorded)}));
    return true;
  }

  bool takeStack(std::string_view rest) {
    checkRow(stacks_.size(), "stack nodes");
    const auto location = hexNumber(takeWord(rest)), caller = hexNumber(rest);
    if (!location || !caller || *location >= locations_.size() || *caller >= stacks_.size()) return false;
    const auto [callerId, depth] = stacks_[*caller];
    limits::checkStackDepth(depth + 1);
    stacks_.emplace_back(
        builder_.stack(callerId, *location != 0 ? locations_[*location] : unmappedLocation(builder_)),
        depth + 1);
    return true;
  }

  bool takeKind(std::string_view rest) {
    checkRow(kinds_.size() + 1, "kinds of allocation");
    const auto size = hexNumber(takeWord(rest)), stack = hexNumber(rest);
    if (!size || !stack || *size > INT64_MAX || *stack >= stacks_.size()) return false;
    kinds_.push_back(
        {static_cast<int64_t>(*size),
         *stack != 0 ? stacks_[*stack].first : builder_.stack(noId<StackId>, unmappedLocation(builder_))});
    return true;
  }

  bool takeChange(bool isAllocation, std::optional<uint64_t> index) {
    if (!index || *index >= kinds_.size() || (!isAllocation && kinds_[*index].live == 0)) return false;
    AllocationKind& kind = kinds_[*index];
    if (std::exchange(kind.peak, peaks_) != peaks_) kind.liveAtPeak = kind.live;
    kind.made += isAllocation ? 1 : 0;
    kind.live += isAllocation ? 1 : -1;
    kind.temporary += !isAllocation && lastMade_ == index ? 1 : 0;
    lastMade_ = isAllocation ? index : std::nullopt;
    if (__builtin_add_overflow(liveBytes_, isAllocation ? kind.size : -kind.size, &liveBytes_))
      limits::refuseOverflow();
    if (liveBytes_ > peakBytes_) {
      peakBytes_ = liveBytes_;
      ++peaks_;
    }
    return true;
  }

  template <class CountOf>
  void addEvent(const char* name, bool isInBytes, CountOf countOf) {
    const EventId event =
        builder_.addEvent({.name = name, .unit = isInBytes ? "bytes" : "count", .isExact = true});
    for (const AllocationKind& kind : kinds_)
      if (const int64_t count = countOf(kind); count > 0)
        builder_.count(event, builder_.thread(thread_), kind.stack,
                       {count, limits::checkedWeight(count, isInBytes ? kind.size : 1)});
  }

  Lines lines_;
  ProfileBuilder builder_{Format::Heaptrack};
  Thread thread_;
  bool stringsHaveLengths_ = false, isFinished_ = false;
  std::vector<std::string> strings_{""};
  size_t nameBytes_ = 0;
  std::vector<LocationId> locations_{noId<LocationId>};
  /// Each with its depth.
  std::vector<std::pair<StackId, uint32_t>> stacks_{{noId<StackId>, 0}};
  /// These are numbered from 0.
  std::vector<AllocationKind> kinds_;
  std::optional<uint64_t> lastMade_;
  int64_t liveBytes_ = 0, peakBytes_ = 0;
  uint64_t peaks_ = 1;
};

}  // namespace

bool isHeaptrack(std::string_view head) {
  const std::vector<std::string_view> opening = openingLines(head);
  std::string_view first = opening.empty() ? "" : trim(opening.front());
  return takeWord(first) == "v" && first.size() > 5 && hexNumber(takeWord(first)) && hexNumber(first) &&
         opening.size() > 1 && trim(opening[1]).substr(1, 1) == " " &&
         contains("XxIA", trim(opening[1]).substr(0, 1));
}

Profile readHeaptrack(Stream& stream) {
  // A loop of allocations compresses to almost nothing, and reading it takes no memory.
  stream.inflationRatio = limits::heaptrackInflationRatio;
  return HeaptrackReader(stream).read();
}

}  // namespace heatline::text
