#include "resolver/profile/text/callgrind.h"

#include <set>

#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/profile/text/lines.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

std::optional<uint64_t> callgrindNumber(std::string_view word) {
  return dropPrefix(word, "0x") ? hexNumber(word) : number<uint64_t>(word);
}

/// The names of one kind. "(7) name" defines one, and "(7)" uses it again.
class CompressedNames {
public:
  std::string expand(std::string_view text) {
    std::string_view rest = text = trim(text);
    const auto id = dropPrefix(rest, "(") ? number<uint64_t>(takeUntil(rest, ')')) : std::nullopt;
    if (id && names_.size() >= limits::locations)
      throw Error("the profile has more than {} names, which is the limit", limits::locations);
    if (id && !trim(rest).empty()) names_[*id] = trim(rest);
    const std::string_view name = id ? std::string_view(names_[*id]) : text;
    return std::string(name == "???" ? "" : name);
  }

private:
  std::unordered_map<uint64_t, std::string> names_;
};

class CallgrindReader {
public:
  explicit CallgrindReader(Stream& stream) : lines_(stream) {}

  Profile read() && {
    while (const auto line = lines_.next())
      if (!trim(*line).empty() && !isComment(*line) && !take(trim(*line))) lines_.reject(*line);
    Profile& profile = builder_.profile();
    if (profile.events.empty()) throw Error("the callgrind profile names no events");
    lines_.report(profile.problems);
    if (!isClosed_)
      profile.problems.push_back({Reason::Truncated, "The profile is cut short: it has no totals at its end.",
                                  "Let callgrind finish, or copy the file again."});
    // Each instruction counts for as long as it runs, so a call through a stub counts for the stub too.
    for (const auto& [location, calls] : callCounts_)
      if (const auto known = profile.executions.find(location); known != profile.executions.end())
        known->second = std::min(known->second, calls);
    if (!countsAll_) profile.executions.clear();
    return std::move(builder_).finish();
  }

private:
  struct Place {
    std::string object, file, function;
    uint64_t address = 0, line = 0;
  };

  bool take(std::string_view line) {
    if (isDigit(line.front()) || contains("+-*", line.substr(0, 1))) return takeCosts(line);
    const size_t end = line.find_first_of(":=");
    if (end == line.npos) return false;
    return line[end] == ':' ? takeHeader(line.substr(0, end), line.substr(end + 1))
                            : takeName(line.substr(0, end), line.substr(end + 1));
  }

  bool takeHeader(std::string_view key, std::string_view value) {
    if (key == "positions") {
      hasAddresses_ = contains(value, "instr");
      hasLines_ = contains(value, "line");
    } else if (key == "events") {
      for (columns_.clear(); !trim(value).empty();) {
        const auto [known, isNew] = events_.try_emplace(std::string(takeWord(value)));
        if (isNew)
          known->second = builder_.addEvent({.name = known->first,
                                             .unit = "count",
                                             .hasSampleCounts = false,
                                             .skid = Skid::None,
                                             .isExact = true});
        columns_.push_back(known->second);
      }
      builder_.profile().preferredEvent = EventId{0};
      isClosed_ = false;
    } else if (key == "totals" ||
               (key == "summary" && !builder_.profile().tallies.empty() && !isCallgrind_)) {
      isClosed_ = true;
    } else if (key == "creator") {
      isCallgrind_ = contains(value, "callgrind");
    } else if (key == "pid" || key == "thread") {
      (key == "pid" ? thread_.pid : thread_.tid) = number<int32_t>(trim(value)).value_or(0);
    } else if (key == "cmd") {
      commands_.emplace(trim(value));
      // The parts of one run may be of several programs, and none says which started the others.
      builder_.profile().commandLine.assign(commands_.size() == 1 ? 1 : 0, *commands_.begin());
      const std::string_view program = takeWord(value);
      thread_.command = program.substr(program.rfind('/') + 1);
    }
    return true;
  }

  bool takeName(std::string_view key, std::string_view value) {
    if (key == "ob")
      here_.object = objects_.expand(value);
    else if (isOneOf(key, {"fl", "fi", "fe"}))
      here_.file = files_.expand(value);
    else if (key == "fn")
      here_.function = functions_.expand(value);
    else if (key == "cob")
      calleeObject_ = objects_.expand(value);
    else if (key == "cfi" || key == "cfl")
      calleeFile_ = files_.expand(value);
    else if (key == "cfn")
      calleeFunction_ = functions_.expand(value);
    else if (key == "jfi")
      files_.expand(value);
    else if (key == "jfn")
      functions_.expand(value);
    else if (key == "calls")
      return takeCall(value);
    else
      return key == "jump" || key == "jcnd";
    return true;
  }

  bool takeCall(std::string_view value) {
    Place callee{std::exchange(calleeObject_, {}).value_or(here_.object),
                 std::exchange(calleeFile_, {}).value_or(here_.file), calleeFunction_, here_.address,
                 here_.line};
    const auto times = number<int64_t>(takeWord(value));
    if (!times || *times < 0 || !takePosition(value, callee)) return false;
    call_ = {std::move(callee), *times};
    return true;
  }

  /// A position is absolute, or relative to that of the last line of costs.
  bool takePosition(std::string_view& line, Place& place) const {
    const auto takeOne = [&](uint64_t& position) {
      std::string_view word = takeWord(line);
      if (word == "*") return true;
      const bool isUp = dropPrefix(word, "+"), isDown = !isUp && dropPrefix(word, "-");
      const auto amount = callgrindNumber(word);
      if (amount) position = isUp ? position + *amount : isDown ? position - *amount : *amount;
      return amount.has_value();
    };
    return (!hasAddresses_ || takeOne(place.address)) && (!hasLines_ || takeOne(place.line));
  }

  bool takeCosts(std::string_view line) {
    const auto call = std::exchange(call_, {});
    if (!takePosition(line, here_)) return false;
    const LocationId location = locationOf(here_);
    const StackId stack = builder_.stack(noId<StackId>, location);
    if (call) callCounts_[location] += std::min(call->second, INT64_MAX - callCounts_[location]);
    for (size_t column = 0; !line.empty(); ++column) {
      const auto cost = number<int64_t>(takeWord(line));
      if (!cost || *cost < 0 || column >= columns_.size()) return false;
      if (*cost == 0) continue;
      const EventId event = columns_[column];
      if (call) {
        addCall(event, stack, call->first, *cost);
        continue;
      }
      builder_.count(event, builder_.thread(thread_), stack, {*cost, *cost});
      if (builder_.profile().events[event].name == "Ir") builder_.profile().executions[location] += *cost;
    }
    countsAll_ &= hasAddresses_;
    return true;
  }

  /// Callgrind names a function "f'2" from its second level of recursion on.
  static std::string_view withoutLevel(std::string_view function) {
    const size_t mark = function.rfind('\'');
    return mark != function.npos && number<uint32_t>(function.substr(mark + 1)) ? function.substr(0, mark)
                                                                                : function;
  }

  void addCall(EventId event, StackId caller, const Place& callee, int64_t cost) {
    // Between deeper levels, the same cost is counted once for each level.
    const bool isRecursive = withoutLevel(callee.function) != callee.function;
    if (isRecursive && withoutLevel(here_.function) != here_.function) return;
    builder_.addCall({event, builder_.stack(caller, locationOf(callee)), {cost, cost}, isRecursive});
  }

  LocationId locationOf(const Place& place) {
    const bool hasAddress = hasAddresses_ && !place.object.empty();
    Object object = place.object.empty() ? noObject() : Object{.path = place.object, .hasElfAddresses = true};
    // Callgrind knows nothing of inlining, so an address is looked up in the binary.
    RecordedFrame frame{std::string(withoutLevel(place.function))};
    if (!hasAddress && !place.file.empty())
      frame = {frame.function, place.file, static_cast<uint32_t>(place.line)};
    return builder_.location(
        {builder_.object(object), builder_.recorded({{frame}, hasAddress}), hasAddress ? place.address : 0});
  }

  Lines lines_;
  ProfileBuilder builder_{Format::Callgrind};
  std::map<std::string, EventId> events_;
  std::vector<EventId> columns_;
  bool hasAddresses_ = false, hasLines_ = true, countsAll_ = true, isClosed_ = false, isCallgrind_ = false;
  Thread thread_;
  std::set<std::string> commands_;
  CompressedNames objects_, files_, functions_;
  Place here_;
  std::optional<std::string> calleeObject_, calleeFile_;
  std::string calleeFunction_;
  /// The callee and number of the calls whose cost the next line has.
  std::optional<std::pair<Place, int64_t>> call_;
  std::map<LocationId, int64_t> callCounts_;
};

}  // namespace

bool isCallgrind(std::string_view head) {
  if (head.starts_with("# callgrind format")) return true;
  for (const std::string_view line : openingLines(head)) {
    if (line.starts_with("events: ")) return true;
    if (!isOneOf(line.substr(0, line.find(':')),
                 {"version", "creator", "pid", "cmd", "part", "thread", "desc", "positions", "event"}))
      break;
  }
  return false;
}

Profile readCallgrind(Stream& stream) { return CallgrindReader(stream).read(); }

}  // namespace heatline::text
