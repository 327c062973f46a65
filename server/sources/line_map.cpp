#include "server/sources/line_map.h"

#include <algorithm>
#include <numeric>

#include "server/sources/function_pairs.h"
#include "server/sources/identifiers.h"
#include "server/sources/line_diff.h"

namespace heatline {
namespace {

/// One of the two texts, and which of its lines are paired so far.
class MappedSide {
public:
  enum class Region : uint8_t { Outside, UnpairedFunction, PairedFunction };

  MappedSide(const OutlinedText& text, std::vector<bool> isPaired, std::vector<uint32_t>& partners)
      : text_(text), partners_(partners), regions_(partners.size()), ends_(isPaired.size()) {
    const std::vector<Outline::Function>& functions = text.outline.functions();
    auto nextPairedHead = static_cast<uint32_t>(partners.size() + 1);
    for (size_t index = functions.size(); index-- > 0;) {
      const Outline::Function& function = functions[index];
      ends_[index] = isPaired[index] && !function.isClosed ? nextPairedHead - 1 : function.last;
      std::fill(regions_.begin() + function.head - 1, regions_.begin() + function.last,
                isPaired[index] ? Region::PairedFunction : Region::UnpairedFunction);
      if (isPaired[index]) nextPairedHead = function.head;
    }
  }

  uint32_t headOf(size_t function) const { return text_.outline.functions()[function].head; }

  /// Returns the fingerprints of the function's own lines.
  std::span<const uint64_t> fingerprintsOf(size_t function) const {
    const Outline::Function& outlined = text_.outline.functions()[function];
    return text_.fingerprints.subspan(outlined.head - 1, outlined.last - outlined.head + 1);
  }

  /// Returns the function's lines, and also those after it if its end is not clear.
  std::vector<DiffLine> linesOf(size_t function) const {
    std::vector<DiffLine> lines;
    for (uint32_t line = headOf(function); line <= ends_[function]; ++line) lines.push_back(diffLine(line));
    return lines;
  }

  std::vector<DiffLine> unpairedLines(Region region, bool withDisabled = true) const {
    std::vector<DiffLine> lines;
    for (uint32_t line = 1; line <= regions_.size(); ++line)
      if (regions_[line - 1] == region && partners_[line - 1] == 0 &&
          (withDisabled || !text_.outline.isDisabled(line)))
        lines.push_back(diffLine(line));
    return lines;
  }

private:
  DiffLine diffLine(uint32_t line) const {
    return {text_.fingerprints[line - 1], line, text_.outline.opensBlock(line)};
  }

  const OutlinedText& text_;
  const std::vector<uint32_t>& partners_;
  std::vector<Region> regions_;
  std::vector<uint32_t> ends_;
};

/// The share of the words of two lines that both have.
double sharedWords(std::string_view one, std::string_view other) {
  std::vector<std::string_view> first = wordsIn(one), second = wordsIn(other), shared;
  std::ranges::sort(first);
  std::ranges::sort(second);
  std::ranges::set_intersection(first, second, std::back_inserter(shared));
  return shared.empty()
             ? 0
             : 2 * static_cast<double>(shared.size()) / static_cast<double>(first.size() + second.size());
}

}  // namespace

LineMap::LineMap(const SourceText& before, const SourceText& after)
    : forward_(before.lineCount()), backward_(after.lineCount()) {
  if (before.bytes() == after.bytes()) {
    std::iota(forward_.begin(), forward_.end(), 1);
    backward_ = forward_;
    return;
  }
  // An editor sends UTF-8 whatever the file holds, so then only what is ASCII can be compared.
  const auto fingerprints =
      before.isUtf8() == after.isUtf8() ? &SourceText::fingerprints : &SourceText::asciiFingerprints;
  const OutlinedText oldText{before.outline(), (before.*fingerprints)()},
      newText{after.outline(), (after.*fingerprints)()};
  const std::vector<std::optional<size_t>> partners = pairFunctions(oldText, newText);
  std::vector<bool> oldIsPaired(partners.size()), newIsPaired(after.outline().functions().size());
  for (size_t function = 0; function < partners.size(); ++function)
    if (partners[function]) oldIsPaired[function] = newIsPaired[*partners[function]] = true;
  const MappedSide old(oldText, std::move(oldIsPaired), forward_),
      now(newText, std::move(newIsPaired), backward_);

  const auto pair = [&](uint32_t oldLine, uint32_t newLine) {
    forward_[oldLine - 1] = newLine;
    backward_[newLine - 1] = oldLine;
  };
  const auto pairCommon = [&](const std::vector<DiffLine>& oldLines, const std::vector<DiffLine>& newLines) {
    for (const auto& [oldLine, newLine] : commonLines(oldLines, newLines)) pair(oldLine, newLine);
  };
  for (size_t function = 0; function < partners.size(); ++function) {
    if (!partners[function]) continue;
    if (const auto lines = old.fingerprintsOf(function);
        std::ranges::equal(lines, now.fingerprintsOf(*partners[function])))
      for (uint32_t offset = 0; offset < lines.size(); ++offset)
        pair(old.headOf(function) + offset, now.headOf(*partners[function]) + offset);
    else
      pairCommon(old.linesOf(function), now.linesOf(*partners[function]));
    if (!this->after(old.headOf(function)))
      changedHeads_.emplace(old.headOf(function), now.headOf(*partners[function]));
  }

  // A function may be recognised on one side only, as while its head is being typed. But no line goes from
  // one function into another.
  using enum MappedSide::Region;
  pairCommon(old.unpairedLines(Outside), now.unpairedLines(Outside));
  pairCommon(old.unpairedLines(UnpairedFunction), now.unpairedLines(Outside, false));
  pairCommon(old.unpairedLines(Outside, false), now.unpairedLines(UnpairedFunction));
}

std::optional<uint32_t> LineMap::headAfter(uint32_t line) const {
  const auto changed = changedHeads_.find(line);
  return changed != changedHeads_.end() && !before(changed->second) ? changed->second : after(line);
}

std::optional<uint32_t> successorOf(uint32_t line, const LineMap& map, const SourceText& before,
                                    const SourceText& after) {
  constexpr uint32_t longestRun = 20;
  if (line < 1 || line > before.lineCount() || map.headAfter(line)) return map.headAfter(line);
  uint32_t above = line, below = line;
  while (above > 0 && !map.after(above)) --above;
  while (below <= before.lineCount() && !map.after(below)) ++below;
  const uint32_t start = map.after(above).value_or(0), end = map.after(below).value_or(after.lineCount() + 1);
  if (end <= start || end - start > longestRun || below - above > longestRun) return std::nullopt;

  // Each of the two must be the other's best match, or one new line could succeed several old ones.
  const auto bestMatch = [](std::string_view wanted, const SourceText& text, uint32_t from, uint32_t to) {
    std::pair<double, std::optional<uint32_t>> best{0.5, std::nullopt};
    for (uint32_t other = from + 1; other < to; ++other)
      if (const double share = sharedWords(wanted, text.line(other)); share >= best.first)
        best = {share, share > best.first ? std::optional(other) : std::nullopt};
    return best.second;
  };
  const auto successor = bestMatch(before.line(line), after, start, end);
  return successor && !map.before(*successor) &&
                 bestMatch(after.line(*successor), before, above, below) == line
             ? successor
             : std::nullopt;
}

}  // namespace heatline
