#include "server/sources/compiled_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "server/sources/file_kinds.h"
#include "server/sources/identifiers.h"
#include "server/sources/line_map.h"
#include "server/sources/shape_fit.h"

namespace heatline {
namespace {

/// A text that a build may have read.
struct Candidate {
  std::string md5;
  /// Whether the file's times say that it was on disk at the time of the build, and whether they prove it.
  bool wasOnDisk = false, wasSurelyOnDisk = false;
};

/// The likeliest first: the one that was on disk, then earlier ones, and then later ones. Of two texts that
/// fit, the earlier is the safer guess, because a line that differs between them then gets no count.
std::vector<Candidate> candidatesAt(FileTime built, const std::vector<Sighting>& sightings) {
  constexpr size_t candidateLimit = 200;
  const FileTime now = std::chrono::system_clock::now();
  std::vector<Candidate> onDisk, earlier, later;
  for (size_t index = 0; index < sightings.size(); ++index) {
    const Sighting& seen = sightings[index];
    // A file that is moved into place brings an older time with it, which shows if another was there then.
    const bool isBackdated =
        index > 0 && seen.modified < sightings[index - 1].until && seen.md5 != sightings[index - 1].md5;
    // A text that was kept for a build with a time in the future says nothing about real builds until then.
    const bool wasReplaced = index + 1 < sightings.size() && sightings[index + 1].statusChanged <= built &&
                             built != seen.until && built <= now;
    if ((isBackdated ? seen.statusChanged : seen.modified) > built)
      later.push_back({seen.md5});
    else if (built <= seen.until && !wasReplaced)
      onDisk.push_back({seen.md5, true, seen.statusChanged <= built});
    else
      earlier.push_back({seen.md5});
  }
  std::vector<Candidate> all;
  std::set<std::string> listed;
  std::ranges::reverse(earlier);
  for (const std::vector<Candidate>* group : {&onDisk, &earlier, &later})
    for (const Candidate& candidate : *group)
      if (all.size() < candidateLimit && listed.insert(candidate.md5).second) all.push_back(candidate);
  if (!listed.contains(sightings.back().md5)) all.push_back({sightings.back().md5});
  return all;
}

class FileJudge {
public:
  FileJudge(const std::string& path, SourceHistory& history) : path_(path), history_(history) {}

  FileVerdict run(std::span<const Compilation* const> compilations) && {
    compiled_->onDisk = history_.keep(path_);
    if (!today()) return {nullptr, {compilations.size(), nullptr}};
    for (const Compilation* compilation : compilations)
      for (const SourceStamp& stamp : compilation->file.stamps)
        if (stamp.time > std::chrono::system_clock::now()) history_.extendUntil(path_, *stamp.time);
    sightings_ = history_.sightingsOf(path_);

    std::vector<Finding> findings;
    findings.reserve(compilations.size());
    for (const Compilation* compilation : compilations) findings.push_back(examine(*compilation));
    dropCopiesOfChangedFunctions(findings);

    const TextPointer first = findings.front().whole;
    const bool isOneText =
        first && std::ranges::all_of(findings, [&](const Finding& one) { return one.whole == first; });
    compiled_->text = isOneText ? first : today();
    FileVerdict verdict{compiled_};
    for (const Finding& finding : findings)
      verdict.places.push_back(finding.whole ? placeWholeText(finding) : placeFunctions(finding));
    if (!isOneText || std::ranges::any_of(findings, &Finding::isDisputed))
      compiled_->staleReason = reasonFor(findings);
    return verdict;
  }

private:
  struct FunctionPlace {
    /// Null if the function was found in no text.
    TextPointer text;
    int32_t shift = 0;
  };

  struct Finding {
    const Compilation* compilation;
    /// The text that the whole compilation was compiled from, if that is known.
    TextPointer whole;
    /// Whether a checksum or the file's times confirm `whole`.
    bool isConfirmed = false;
    /// The lines that would be other statements if today's text was compiled, which fits as well.
    std::set<uint32_t> disputed;
    /// The place of each function.
    std::vector<FunctionPlace> functions;

    bool isDisputed() const { return !disputed.empty(); }
  };

  const TextPointer& today() const { return compiled_->onDisk.text; }

  /// Returns the text with this checksum, or null if it is not known. Equal texts are one object.
  TextPointer textOf(const std::string& md5) {
    if (md5 == today()->md5()) return today();
    const auto [entry, isNew] = texts_.try_emplace(md5);
    return isNew ? entry->second = history_.textOf(path_, md5) : entry->second;
  }

  Finding examine(const Compilation& compilation) {
    Finding finding{&compilation};
    const std::vector<SourceStamp>& stamps = compilation.file.stamps;
    std::tie(finding.whole, finding.isConfirmed) = wholeTextOf(stamps.front(), compilation);
    for (const SourceStamp& stamp : std::span(stamps).subspan(1))
      if (wholeTextOf(stamp, compilation).first != finding.whole) finding.whole = nullptr;
    if (finding.whole && !finding.isConfirmed) finding.disputed = disputedLines(finding.whole, compilation);
    finding.functions.assign(compilation.functions.size(), {finding.whole});
    if (!finding.whole && !compilation.isRecorded) findFunctions(finding);
    return finding;
  }

  /// Returns the compiled text or null, and whether that text is confirmed.
  std::pair<TextPointer, bool> wholeTextOf(const SourceStamp& stamp, const Compilation& compilation) {
    const std::vector<FunctionShape>& shapes = compilation.functions;
    if (!stamp.md5.empty()) {
      const TextPointer text = hasChecksum(today()->md5(), stamp.md5) ? today() : textOf(stamp.md5);
      return {text ? text : textOf({stamp.md5.rbegin(), stamp.md5.rend()}), true};
    }
    if (!stamp.time) return {today(), true};
    TextPointer doubtful;
    for (const Candidate& candidate : candidatesAt(*stamp.time, sightings_)) {
      const bool canTell = hasColumns_ && std::ranges::any_of(shapes, &FunctionShape::line);
      const TextPointer text = candidate.wasOnDisk || canTell ? textOf(candidate.md5) : nullptr;
      if (!text) continue;
      // Other profilers' lines are less exact than a line table, so they do not outweigh the file's times.
      const bool isLoose = compilation.isRecorded && candidate.wasSurelyOnDisk;
      const Fit fit = ShapeFitter(*text, isLoose ? Positions::Loose : positions_).fit(shapes);
      if (candidate.wasOnDisk ? fit.isExact() : fit.isConclusive()) return {text, candidate.wasOnDisk};
      if (candidate.wasSurelyOnDisk && fit.contradictions == 0 && !doubtful) doubtful = text;
    }
    return {doubtful, true};
  }

  std::set<uint32_t> disputedLines(const TextPointer& text, const Compilation& compilation) const {
    std::set<uint32_t> disputed;
    if (text == today() || !ShapeFitter(*today(), positions_).fit(compilation.functions).isExact())
      return disputed;
    const LineMap map(*text, *today());
    for (const FunctionShape& shape : compilation.functions)
      for (const SourceMark& mark : shape.marks)
        if (map.after(mark.line).value_or(mark.line) != mark.line) disputed.insert(mark.line);
    return disputed;
  }

  /// A text from near the build goes first, since a function that was edited later may still be whole in it.
  void findFunctions(Finding& finding) {
    constexpr size_t searchLimit = 8;
    const Compilation& compilation = *finding.compilation;
    std::vector<Candidate> candidates =
        candidatesAt(compilation.file.stamps.front().time.value_or(FileTime::max()), sightings_);
    if (candidates.size() > searchLimit) candidates[searchLimit - 1] = {today()->md5()};
    for (const Candidate& candidate : std::span(candidates).first(std::min(candidates.size(), searchLimit))) {
      const TextPointer text = hasColumns_ ? textOf(candidate.md5) : nullptr;
      if (!text) continue;
      const std::vector<std::optional<int32_t>> shifts =
          ShapeFitter(*text, positions_).find(compilation.functions);
      for (size_t index = 0; index < shifts.size(); ++index)
        if (shifts[index] && !finding.functions[index].text)
          finding.functions[index] = {text, *shifts[index]};
      if (std::ranges::all_of(finding.functions,
                              [](const FunctionPlace& place) { return place.text != nullptr; }))
        break;
    }
  }

  /// One unit may hold too little of an inline function to show the change that another unit shows.
  static void dropCopiesOfChangedFunctions(std::vector<Finding>& findings) {
    using Key = std::tuple<std::string_view, uint32_t, std::string_view>;
    const auto keyOf = [](const Finding& finding, size_t index) {
      const FunctionShape& shape = finding.compilation->functions[index];
      return Key{finding.compilation->file.stamps.front().md5, shape.line, shape.name};
    };
    std::set<Key> changed;
    for (const Finding& finding : findings)
      for (size_t index = 0; index < finding.functions.size(); ++index)
        if (!finding.functions[index].text && std::get<1>(keyOf(finding, index)) != 0)
          changed.insert(keyOf(finding, index));
    for (Finding& finding : findings)
      for (size_t index = 0; index < finding.functions.size() && !(finding.whole && finding.isConfirmed);
           ++index)
        if (changed.contains(keyOf(finding, index))) finding.whole = finding.functions[index].text = nullptr;
  }

  /// Maps the lines of `text` to those of the text that Line::placed refers to.
  std::shared_ptr<const LineMap> mapFrom(const TextPointer& text) {
    std::shared_ptr<const LineMap>& map = maps_[text];
    if (!map) map = std::make_shared<const LineMap>(*text, *compiled_->text);
    return map;
  }

  std::function<uint32_t(uint32_t)> placeWholeText(const Finding& finding) {
    if (finding.whole == compiled_->text && finding.disputed.empty()) return std::identity();
    return [map = mapFrom(finding.whole), disputed = finding.disputed](uint32_t line) {
      return disputed.contains(line) ? 0 : map->after(line).value_or(0);
    };
  }

  std::function<uint32_t(uint32_t)> placeFunctions(const Finding& finding) {
    const std::vector<FunctionShape>& shapes = finding.compilation->functions;
    std::map<uint32_t, uint32_t> places;
    std::set<uint32_t> placedHeads;
    for (size_t index = 0; index < shapes.size(); ++index) {
      const auto& [text, shift] = finding.functions[index];
      // A line that two functions share has a place only if both give it the same.
      const auto place = [&](uint32_t line) {
        const uint32_t placed = text ? mapFrom(text)->after(line + shift).value_or(0) : 0;
        if (uint32_t& known = places.try_emplace(line, placed).first->second; known != placed) known = 0;
      };
      place(shapes[index].line);
      for (const SourceMark& mark : shapes[index].marks) place(mark.line);
      placedHeads.insert(places[shapes[index].line]);
    }
    int64_t shiftAbove = 0;
    for (const FunctionShape& shape : shapes)
      if (places[shape.line] != 0)
        shiftAbove = int64_t{places[shape.line]} - shape.line;
      else if (const auto stale = findHead(shape, shape.line + shiftAbove, placedHeads))
        compiled_->staleFunctions.emplace(shape.line, *stale);
    return [places = std::move(places)](uint32_t line) {
      const auto found = places.find(line);
      return found != places.end() ? found->second : 0;
    };
  }

  /// Finds the function of the shape's name that is nearest to the line `expected` and is not `taken`.
  std::optional<StaleFunction> findHead(const FunctionShape& shape, int64_t expected,
                                        const std::set<uint32_t>& taken) const {
    const ShapeFitter fitter(*compiled_->text, positions_);
    std::vector<uint32_t> heads = fitter.headsOf(shape);
    std::erase_if(heads, [&](uint32_t head) { return taken.contains(head); });
    if (heads.empty()) return std::nullopt;
    const uint32_t head =
        std::ranges::min(heads, {}, [&](uint32_t line) { return std::abs(line - expected); });
    return StaleFunction{head, !fitter.fit(shape, static_cast<int32_t>(head - shape.line)).isExact()};
  }

  std::string reasonFor(const std::vector<Finding>& findings) const {
    const std::string name = std::filesystem::path(path_).filename();
    const auto unknown = std::ranges::find(findings, nullptr, &Finding::whole);
    if (unknown == findings.end() && std::ranges::any_of(findings, &Finding::isDisputed))
      return fmt::format("Two versions of {} fit the binary, and some lines changed places between them.",
                         name);
    if (unknown == findings.end() || unknown->compilation->file.stamps.size() > 1)
      return fmt::format("The profile's code was built from different versions of {}.", name);
    const Compilation& compilation = *unknown->compilation;
    if (!compilation.file.stamps.front().md5.empty())
      return fmt::format("{} is not the text that was compiled: its checksum differs.", name);
    if (!ShapeFitter(*today(), positions_).fit(compilation.functions).isExact())
      return fmt::format("{} is not the text that was compiled: its code is laid out differently.", name);
    return fmt::format("{} was changed after the {}.", name,
                       compilation.isRecorded ? "profile was written" : "binary was built");
  }

  const std::string& path_;
  SourceHistory& history_;
  const Positions positions_ = positionsIn(path_);
  const bool hasColumns_ = hasColumns(positions_);
  std::shared_ptr<CompiledSource> compiled_ = std::make_shared<CompiledSource>();
  std::vector<Sighting> sightings_;
  std::map<std::string, TextPointer> texts_;
  std::map<TextPointer, std::shared_ptr<const LineMap>> maps_;
};

}  // namespace

bool hasChecksum(std::string_view textMd5, std::string_view checksum) {
  return textMd5 == checksum ||
         std::equal(textMd5.begin(), textMd5.end(), checksum.rbegin(), checksum.rend());
}

FileVerdict judgeFile(const std::string& path, std::span<const Compilation* const> compilations,
                      SourceHistory& history) {
  return FileJudge(path, history).run(compilations);
}

}  // namespace heatline
