#include "resolver/profile/text/script.h"

#include <set>
#include <utility>

#include "resolver/profile/event_name.h"
#include "resolver/profile/named_object.h"
#include "resolver/profile/text/script_line.h"
#include "resolver/profile/text/script_stack.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

/// perf starts each line of a call chain with a tab.
std::optional<ScriptFrame> parseChainLine(std::string_view line) {
  return line.starts_with('\t') ? parseScriptFrame(line) : std::nullopt;
}

/// The srccode, insn and insnlen fields, which follow a chain on a line of their own.
bool isAside(std::string_view line) {
  return line.starts_with('|') || line.starts_with(" insn:") || line.starts_with(" ilen:");
}

/// With `-F comm,ip,sym` the header is just a command, so accept any short line that a chain follows.
bool isLoneCommand(std::string_view line, std::string_view next) {
  return trim(line).size() <= longestCommand && parseChainLine(next);
}

/// Whether the header is distinctive enough to identify the text as `perf script` output.
bool isDistinct(const ScriptHeader& header) {
  return (header.time && (!header.event.empty() || header.tid != 0)) ||
         (header.period && !header.event.empty()) ||
         (header.frame && !header.frame->symbol.empty() && !contains(header.frame->symbol, ";"));
}

class ScriptReader {
public:
  ScriptReader(Stream& stream, ScriptLayout layout, const ReadOptions& options)
      : lines_(stream), layout_(layout), options_(options) {}

  Profile read() && {
    while (const auto line = lines_.next()) readLine(*line);
    closeSample();
    lines_.report(builder_.profile().problems);
    return std::move(builder_).finish();
  }

private:
  struct Sample {
    EventId event;
    ThreadId thread;
    int64_t weight;
    std::optional<uint64_t> time;
    /// Whether the sample's only frame is on the header line.
    bool flat;
  };

  void readLine(std::string_view line) {
    const bool followsBlank = std::exchange(wasBlank_, line.empty());
    if (layout_ == ScriptLayout::TimedHeaders && (followsBlank || !line.starts_with('\t')))
      if (const auto header = parseSureHeader(line)) return openSample(*header);
    if (line.empty()) {
      if (layout_ == ScriptLayout::ChainsAlone) closeSample();
    } else if (const auto frame = parseChainLine(line)) {
      addChainFrame(*frame, line);
    } else if (isComment(line) && !isUntimedHeader(line)) {
      readComment(line);
    } else if (isSideRecord(line)) {
      closeSample();
    } else if (!isAside(line)) {
      readUntabbed(line);
    }
  }

  /// Whether a line that starts with '#' is the header of a thread of such a name.
  bool isUntimedHeader(std::string_view line) const {
    return layout_ == ScriptLayout::Headers && !trim(line).starts_with("# ") && parseScriptHeader(line);
  }

  void readUntabbed(std::string_view line) {
    const auto header = parseScriptHeader(line);
    const bool fits = header && header->time.has_value() == (layout_ == ScriptLayout::TimedHeaders);
    if (fits && (header->time || !header->event.empty())) return openSample(*header);
    if (const auto source = parseScriptSource(line); source && !stack_.empty())
      return stack_.addSource(*source);
    // Accept a chain line whose tab became spaces when the text was pasted.
    if (const auto frame = parseScriptFrame(line);
        frame && sample_ && !sample_->flat && (isBlank(line.front()) || !frame->object.empty()))
      return addChainFrame(*frame, line);
    if (fits) return openSample(*header);
    if (layout_ == ScriptLayout::ChainsAlone && !sample_ && trim(line).size() <= longestCommand) {
      command_ = trim(line);
      return;
    }
    closeSample();
    const std::string unread(line);
    if (startsCommand(trim(unread)))
      command_ = std::string(trim(unread)) + '\n';
    else if (started_)
      lines_.reject(unread);
  }

  /// Whether the line is the start of a thread's name that has a newline, as `echo` gives it.
  bool startsCommand(std::string_view line) {
    if (layout_ != ScriptLayout::TimedHeaders || line.size() >= longestCommand) return false;
    const auto next = parseSureHeader(lines_.peek());
    // Before the first sample, the line may be a title.
    return next && line.size() + next->command.size() < longestCommand && (started_ || next->command.empty());
  }

  void readComment(std::string_view line) {
    line = trim(trim(line).substr(1));
    const std::string_view key = trim(takeUntil(line, ':'));
    line = trim(line);
    Machine& machine = builder_.profile().machine;
    if (key == "arch") machine.architecture = line;
    if (key == "os release") machine.release = line;
    if (key == "nrcpus avail") machine.cpus = number<uint32_t>(line).value_or(0);
    if (key != "event" || !dropPrefix(line, "name = ")) return;
    const std::string name(line.substr(0, line.find(", ")));
    if (EventName::parse(name).base == "dummy") return;
    unnamedEvent_ = ++announcedEvents_ == 1 ? name : "samples";
    if (contains(line, ", freq = 1") && contains(line, ", sample_type = ") && !contains(line, "PERIOD"))
      printsFrequency_.insert(name);
  }

  std::string_view eventNameOf(const ScriptHeader& header) const {
    return header.event.empty() ? std::string_view(unnamedEvent_) : header.event;
  }

  /// For a recording with --no-period, perf prints the frequency in place of the period.
  int64_t weightOf(const ScriptHeader& header, EventId event) {
    if (!header.period || !printsFrequency_.contains(eventNameOf(header))) return header.period.value_or(1);
    const bool isTime = builder_.profile().events[event].unit == "nanoseconds";
    return isTime && *header.period > 0 ? 1'000'000'000 / *header.period : 1;
  }

  EventId eventOf(const ScriptHeader& header) {
    const std::string_view name = eventNameOf(header);
    if (const auto known = events_.find(name); known != events_.end()) return known->second;
    const bool isTime = header.period && EventName::parse(name).isClock();
    return events_[std::string(name)] =
               builder_.addEvent({std::string(name), isTime ? "nanoseconds" : "count"});
  }

  void openSample(const ScriptHeader& header) {
    closeSample();
    started_ = true;
    const EventId event = eventOf(header);
    sample_ = {.event = event,
               .thread = builder_.thread(
                   {header.pid, header.tid, std::exchange(command_, {}).append(header.command)}),
               .weight = weightOf(header, event),
               .time = builder_.noteTime(header.time, options_.keepTimes),
               .flat = header.frame.has_value()};
    if (header.frame) stack_.addFrame(*header.frame);
  }

  void addChainFrame(const ScriptFrame& frame, std::string_view line) {
    if (!sample_ && layout_ == ScriptLayout::ChainsAlone) openSample({});
    if (!sample_) return lines_.reject(line);
    // If a chain follows, the address on the header line was a data address and not a frame.
    if (std::exchange(sample_->flat, false)) stack_.clear();
    stack_.addFrame(frame);
  }

  void closeSample() {
    if (sample_)
      builder_.sample({sample_->event, sample_->thread, stack_.intern(), {1, sample_->weight}},
                      sample_->time);
    sample_.reset();
    stack_.clear();
  }

  Lines lines_;
  ScriptLayout layout_;
  const ReadOptions& options_;
  ProfileBuilder builder_{Format::PerfScript};
  ScriptStack stack_{builder_};
  std::optional<Sample> sample_;
  TextMap<EventId> events_;
  /// The event name to use when the text has no event field.
  std::string unnamedEvent_ = "samples";
  /// The events that the header says were recorded at a frequency, without periods.
  std::set<std::string, std::less<>> printsFrequency_;
  /// The part of the next sample's command that is not on its header line. Without headers, that is all of
  /// it.
  std::string command_;
  size_t announcedEvents_ = 0;
  bool started_ = false;
  bool wasBlank_ = true;
};

}  // namespace

std::optional<ScriptLayout> scriptLayout(Opening opening) {
  size_t distinct = 0;
  size_t others = 0;
  ScriptLayout layout = ScriptLayout::ChainsAlone;
  for (size_t index = 0; index < opening.size(); ++index) {
    const std::string_view line = opening[index], next = index + 1 < opening.size() ? opening[index + 1] : "";
    if (const auto frame = parseChainLine(line); frame && !parseSureHeader(line)) {
      if (!frame->object.empty() || line.find_first_not_of("\t ") > 1 || isInUpperHalf(frame->address))
        ++distinct;
    } else if (const auto header = parseScriptHeader(line); header || isSideRecord(line)) {
      layout = std::max(layout, header && header->time ? ScriptLayout::TimedHeaders : ScriptLayout::Headers);
      if (!header || isDistinct(*header)) ++distinct;
    } else if (const auto pasted = parseScriptFrame(line); !parseScriptSource(line) && !isAside(line) &&
                                                           !isLoneCommand(line, next) &&
                                                           (!pasted || pasted->object.empty())) {
      ++others;
    }
  }
  if (distinct == 0 || others > distinct + titleLines) return std::nullopt;
  return layout;
}

Profile readScript(Stream& stream, ScriptLayout layout, const ReadOptions& options) {
  return ScriptReader(stream, layout, options).read();
}

}  // namespace heatline::text
