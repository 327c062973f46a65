#include "resolver/profile/text/folded.h"

#include "resolver/profile/limits.h"
#include "resolver/profile/named_object.h"
#include "resolver/profile/text/export_notes.h"
#include "resolver/profile/text/folded_count.h"
#include "resolver/profile/text/folded_frame.h"
#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

struct FoldedLine {
  std::string_view stack;
  FoldedCount count;
};

std::optional<FoldedLine> parseFoldedLine(std::string_view line, FoldedLayout layout) {
  // py-spy writes " 3" for samples without a frame.
  const bool mayBeEmpty = line.starts_with(' ');
  const std::string_view word = layout == FoldedLayout::CountLast ? takeLastWord(line) : takeWord(line);
  const auto count = FoldedCount::parse(word);
  if (!count || (line.empty() && !mayBeEmpty)) return std::nullopt;
  // perf report, which puts the count first, writes no fractions. "1.5 Results" is a heading.
  if (layout == FoldedLayout::CountFirst && count->millionths != 0) return std::nullopt;
  if (std::ranges::any_of(line, [](unsigned char byte) { return byte < '\t'; })) return std::nullopt;
  return FoldedLine{line, *count};
}

/// `perf report -g folded` puts a row such as "  12.50%  app  app  [.] run" above the stacks of each symbol.
bool isReportRow(std::string_view line) {
  const bool indented = line.starts_with(' ');
  const std::string_view share = takeWord(line);
  return indented && share.ends_with('%') && isDigit(share.front());
}

bool isNumbers(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.- \t") == text.npos;
}

/// Counts the lines that fit `layout`. Returns 0 if the text looks like prose whose lines end in numbers.
size_t countFitting(Opening opening, FoldedLayout layout) {
  size_t title = 0;
  size_t fitting = 0;
  size_t others = 0;
  bool hasStack = false;
  bool allSingleWords = true;
  for (const std::string_view line : opening) {
    // A line of just numbers is a table row, not a stack.
    if (const auto parsed = parseFoldedLine(line, layout); parsed && !isNumbers(parsed->stack)) {
      ++fitting;
      hasStack |= contains(parsed->stack, ";") || parseFoldedFrame(parsed->stack).line != 0;
      allSingleWords &= !contains(parsed->stack, " ");
    } else if (!isReportRow(line)) {
      ++(fitting == 0 ? title : others);
    }
  }
  const bool fits = hasStack ? fitting >= others : others == 0 && (title == 0 || allSingleWords);
  return fits && title <= titleLines ? fitting : 0;
}

/// difffolded.pl writes the counts of two profiles after each stack.
bool hasTwoCounts(Opening opening) {
  return opening.size() > 1 &&
         std::ranges::all_of(opening,
                             [](std::string_view line) {
                               return FoldedCount::parse(takeLastWord(line)) &&
                                      FoldedCount::parse(takeLastWord(line)) && !line.empty();
                             }) &&
         std::ranges::any_of(opening, [](std::string_view line) { return contains(line, ";"); });
}

class FoldedReader {
public:
  FoldedReader(Stream& stream, FoldedLayout layout) : lines_(stream), layout_(layout) {}

  Profile read() && {
    while (const auto line = lines_.next()) readLine(*line);
    settleHeading();
    // Only several events need names, to tell them apart.
    if (!export_ && events_.size() == 1) builder_.profile().events[EventId{0}].name = "folded";
    addFractions(builder_.profile(), fractions_);
    lines_.report(builder_.profile().problems);
    return std::move(builder_).finish();
  }

private:
  /// The settings from an export's header comment.
  struct Export {
    bool numbersAreWeights = false;
    int64_t period = 1;
  };

  void readLine(std::string_view line) {
    if (line.empty()) {
      heading_.clear();
    } else if (readExportNote(line, builder_.profile())) {
      return;
    } else if (dropPrefix(line, exportMark)) {
      readExportComment(line);
    } else if (isComment(line)) {
      if (line.starts_with("# Children"))
        throw Error("`perf report --children` lists a stack once for each of its frames")
            .withRemedy("add --no-children");
      if (layout_ == FoldedLayout::CountFirst && line.starts_with("# Samples: ")) startReportSection(line);
    } else if (isReportRow(line)) {
      const size_t mark = line.find("] ", line.rfind(" ["));
      reportedSymbol_ = mark == std::string_view::npos ? "" : trim(line.substr(mark + 1));
    } else if (const auto parsed = parseFoldedLine(line, layout_);
               parsed && (!export_ || parsed->count.millionths == 0)) {
      settleHeading();
      if (!started_ && !export_ && mayBeHeading(parsed->stack))
        heading_ = line;
      else
        add(*parsed);
    } else if (started_ || contains(line, ";")) {
      lines_.reject(line);
    }
  }

  /// "Nightly run 12" is a title if a blank line follows, and otherwise a stack of one frame.
  static bool mayBeHeading(std::string_view stack) {
    return contains(stack, " ") && stack.find_first_of(";(<[_") == std::string_view::npos &&
           parseFoldedFrame(stack).line == 0;
  }

  void settleHeading() {
    if (!heading_.empty()) add(*parseFoldedLine(std::exchange(heading_, {}), layout_));
  }

  /// perf report starts the stacks of each event with "# Samples: 8K of event 'cycles:u'".
  void startReportSection(std::string_view comment) {
    takeUntil(comment, '\'');
    if (export_ || !dropSuffix(comment, "'") || comment.empty()) return;
    settleHeading();
    event_ = eventFor({std::string(comment), "count"});
  }

  void readExportComment(std::string_view fields) {
    Export found;
    Event event;
    while (!fields.empty()) {
      std::string_view value = takeWord(fields);
      const std::string_view key = takeUntil(value, '=');
      if (key == "event") event.name = unescape(value);
      if (key == "unit") event.unit = unescape(value);
      if (key == "numbers") found.numbersAreWeights = value == "weights";
      if (key == "period") found.period = std::max<int64_t>(number<int64_t>(value).value_or(1), 1);
    }
    if (event.name.empty()) return;
    settleHeading();
    export_ = found;
    builder_.profile().isExport = true;
    event_ = eventFor(event);
  }

  /// Interns the event, since exports that were joined with `cat` may have several events.
  EventId eventFor(const Event& event) {
    const auto [entry, isNew] = events_.try_emplace(event.name + '\n' + event.unit);
    if (isNew) entry->second = builder_.addEvent(event);
    return entry->second;
  }

  Count countOf(int64_t number) const {
    if (!export_) return {number, number};
    if (!export_->numbersAreWeights) return {number, limits::checkedWeight(number, export_->period)};
    // The export has no sample counts, so estimate them from the mean period.
    const int64_t whole = number / export_->period;
    const bool roundsUp = number % export_->period > export_->period / 2;
    return {whole == 0 ? 1 : whole + (roundsUp ? 1 : 0), number};
  }

  void add(const FoldedLine& line) {
    started_ = true;
    if (!event_) event_ = eventFor({"folded", "count"});
    frames_.clear();
    for (std::string_view rest = line.stack; !rest.empty();) {
      if (const std::string_view frame = trim(takeUntil(rest, ';')); !frame.empty()) frames_.push_back(frame);
      limits::checkStackDepth(frames_.size());
    }
    if (frames_.empty()) frames_.emplace_back("[unknown]");

    if (!reportedSymbol_.empty()) orderLikeReport();
    StackId stack = noId<StackId>;
    for (auto first = frames_.begin(); first != frames_.end();) {
      const auto last = std::find_if(first + 1, frames_.end(),
                                     [](std::string_view frame) { return !frame.ends_with(inlinedMark); });
      // Drop callers' line numbers from perf report, which gives the line after the call.
      stack = builder_.stack(stack, locate({first, last}, reportedSymbol_.empty() || last == frames_.end()));
      first = last;
    }
    const Count count = countOf(line.count.whole);
    if (!count && line.count.millionths == 0) return;
    const uint32_t tally = builder_.count(*event_, thread_, stack, count);
    if (line.count.millionths == 0) return;
    if (tally >= fractions_.size()) fractions_.resize(tally + 1);
    fractions_[tally] += line.count.millionths;
  }

  /// Puts the frames outermost first. perf report prints either order, but its row names the innermost frame.
  void orderLikeReport() {
    const auto isReported = [&](std::string_view frame) {
      return parseFoldedFrame(frame).function == reportedSymbol_;
    };
    if (const bool isFirst = isReported(frames_.front()); isFirst != isReported(frames_.back()))
      innermostFirst_ = isFirst;
    if (innermostFirst_) std::ranges::reverse(frames_);
  }

  /// `chain` is a frame followed by the frames inlined into it.
  LocationId locate(std::span<const std::string_view> chain, bool withLines) {
    key_ = withLines ? "" : ";";
    for (const std::string_view frame : chain) key_.append(frame) += ';';
    if (const auto known = locations_.find(key_); known != locations_.end()) return known->second;

    RecordedFrames recorded;
    for (auto text = chain.rbegin(); text != chain.rend(); ++text) {
      RecordedFrame frame = parseFoldedFrame(*text);
      if (export_) frame = {unescape(frame.function), unescape(frame.file), frame.line};
      if (!withLines) frame = {frame.function};
      recorded.frames.push_back(std::move(frame));
    }
    return locations_[key_] = builder_.location({object_, builder_.recorded(recorded)});
  }

  Lines lines_;
  FoldedLayout layout_;
  ProfileBuilder builder_{Format::Folded};
  ObjectId object_ = builder_.object(noObject());
  ThreadId thread_ = builder_.thread({});
  std::optional<EventId> event_;
  std::optional<Export> export_;
  TextMap<EventId> events_;
  TextMap<LocationId> locations_;
  bool started_ = false;
  std::string heading_;
  std::string reportedSymbol_;
  bool innermostFirst_ = false;
  std::vector<std::string_view> frames_;
  std::string key_;
  /// By tally: the sum of its numbers' fractions, in millionths.
  std::vector<int64_t> fractions_;
};

}  // namespace

std::optional<FoldedLayout> foldedLayout(Opening opening) {
  const size_t last = countFitting(opening, FoldedLayout::CountLast);
  const size_t first = countFitting(opening, FoldedLayout::CountFirst);
  if (last == 0 && first == 0) return std::nullopt;
  if (hasTwoCounts(opening))
    throw Error("these folded stacks have two counts each, as for a differential flame graph")
        .withRemedy("load one of the two profiles, with the other as its baseline");
  return last >= first ? FoldedLayout::CountLast : FoldedLayout::CountFirst;
}

Profile readFolded(Stream& stream, FoldedLayout layout) { return FoldedReader(stream, layout).read(); }

}  // namespace heatline::text
