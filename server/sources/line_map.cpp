#include "server/sources/line_map.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cctype>

#include "resolver/core/words.h"

namespace heatline {
namespace {

/// Where a text's functions are, as far as its layout tells. Lines count from 0.
class Outline {
public:
  explicit Outline(const SourceText& text) : text_(text), shapes_(text.lineCount()) {
    for (uint32_t index = 0; index < shapes_.size(); ++index) {
      const std::string_view line = text.line(index + 1);
      if (line.empty()) continue;
      if (text::isBlank(line.front())) {
        if (!text::trimEnd(line).empty()) shapes_[index] = Shape::Indented;
      } else if ((std::isalpha(static_cast<uint8_t>(line.front())) != 0 || line.front() == '_') &&
                 text::contains(line, "(") && !line.ends_with(';') &&
                 (index == 0 || !isIndented(index - 1))) {
        shapes_[index] = Shape::Head;
      }
    }
  }

  bool isIndented(uint32_t index) const { return shapes_[index] == Shape::Indented; }
  /// Whether the line looks like the head of a function that is not inside another.
  bool startsFunction(uint32_t index) const { return shapes_[index] == Shape::Head; }

  /// The first such line from `from` on, or `end`.
  uint32_t nextFunction(uint32_t from, uint32_t end) const {
    while (from < end && !startsFunction(from)) ++from;
    return from;
  }

  /// Whether the lines from `from` up to `to` go on with the function that the line before them is in.
  bool staysInFunction(uint32_t from, uint32_t to) const {
    if (!isIndented(from - 1) && text_.line(from) != "{" && !startsFunction(from - 1)) return false;
    for (uint32_t index = from; index < to; ++index)
      if (text_.line(index + 1).starts_with('}') || startsFunction(index)) return false;
    return true;
  }

private:
  enum class Shape : uint8_t { Other, Indented, Head };

  const SourceText& text_;
  std::vector<Shape> shapes_;
};

/// A patience diff. A shortest diff pairs any equal lines, and so moves a count to the twin of its line in
/// another function. This one first pairs the lines that have no twin, and looks for the rest between them.
class LinePairing {
public:
  LinePairing(const SourceText& before, const SourceText& after)
      : oldOutline_(before),
        outline_(after),
        before_(before.fingerprints()),
        after_(after.fingerprints()),
        partners_(before_.size()) {}

  std::vector<uint32_t> run() && {
    pairGap({0, static_cast<uint32_t>(before_.size()), 0, static_cast<uint32_t>(after_.size())}, 0);
    return std::move(partners_);
  }

private:
  struct Gap {
    uint32_t old, oldEnd, now, nowEnd;
    bool isOpen() const { return old < oldEnd && now < nowEnd; }
  };
  using Pair = std::pair<uint32_t, uint32_t>;

  void pair(uint32_t old, uint32_t now) { partners_[old] = now + 1; }

  void pairGap(Gap gap, int depth) {
    if (!gap.isOpen()) return;
    if (std::equal(&before_[gap.old], before_.data() + gap.oldEnd, &after_[gap.now],
                   after_.data() + gap.nowEnd))
      return pairEnds(gap);
    constexpr int depthLimit = 16;
    const std::vector<Pair> anchors =
        depth < depthLimit ? longestInOrder(withoutStrays(withoutTwins(gap), gap)) : std::vector<Pair>();
    if (anchors.empty()) {
      pairEnds(gap);
      return pairRepeatedLines(gap);
    }
    for (const auto& [old, now] : anchors) {
      if (old < gap.old || now < gap.now) continue;
      if (const auto rest = restOfFunctionLeft(gap, {old, now})) {
        pairGap(*rest, depth + 1);
        gap.old = rest->oldEnd;
        gap.now = rest->nowEnd;
        continue;
      }
      pairGap({gap.old, old, gap.now, now}, depth + 1);
      pair(old, now);
      gap.old = old + 1;
      gap.now = now + 1;
    }
    pairGap(gap, depth + 1);
  }

  /// When a function is copied and then edited, the line that was changed has no twin, and would lead the
  /// counts into the copy. So if an anchor lies in another function on one side only, this gives what is left
  /// of the function that the gap starts in, to be paired on its own.
  std::optional<Gap> restOfFunctionLeft(const Gap& gap, const Pair& anchor) const {
    const auto [old, now] = anchor;
    if (gap.old == 0 || gap.now == 0 || old - gap.old == now - gap.now) return std::nullopt;
    if (!oldOutline_.isIndented(old) || !outline_.isIndented(now)) return std::nullopt;
    const bool hasLeft =
        oldOutline_.staysInFunction(gap.old, old) && outline_.nextFunction(gap.now, now) < now;
    const bool hasEntered =
        outline_.staysInFunction(gap.now, now) && oldOutline_.nextFunction(gap.old, old) < old;
    if (!hasLeft && !hasEntered) return std::nullopt;
    return Gap{gap.old, oldOutline_.nextFunction(gap.old, gap.oldEnd), gap.now,
               outline_.nextFunction(gap.now, gap.nowEnd)};
  }

  void pairEnds(Gap& gap) {
    while (gap.isOpen() && before_[gap.old] == after_[gap.now]) pair(gap.old++, gap.now++);
    while (gap.isOpen() && before_[gap.oldEnd - 1] == after_[gap.nowEnd - 1])
      pair(--gap.oldEnd, --gap.nowEnd);
  }

  std::vector<Pair> withoutTwins(const Gap& gap) const {
    constexpr uint32_t absent = UINT32_MAX, twinned = absent - 1;
    std::vector<Pair> pairs;
    pairs.reserve(gap.oldEnd - gap.old);
    tsl::robin_map<uint64_t, uint32_t> places;
    places.max_load_factor(0.8F);
    places.reserve(gap.oldEnd - gap.old);
    for (uint32_t old = gap.old; old < gap.oldEnd; ++old)
      if (const auto [place, isNew] = places.try_emplace(before_[old], pairs.size()); isNew)
        pairs.emplace_back(old, absent);
      else
        pairs[place->second].second = twinned;
    for (uint32_t now = gap.now; now < gap.nowEnd; ++now)
      if (const auto place = places.find(after_[now]); place != places.end()) {
        uint32_t& partner = pairs[place->second].second;
        partner = partner == absent ? now : twinned;
      }
    std::erase_if(pairs, [](const Pair& pair) { return pair.second >= twinned; });
    return pairs;
  }

  /// Leaves out the lines of a function that are now outside it, although its head is still there.
  std::vector<Pair> withoutStrays(const std::vector<Pair>& pairs, const Gap& gap) const {
    std::vector<Pair> kept;
    kept.reserve(pairs.size());
    Gap function{};
    for (const auto& [old, now] : pairs) {
      if (oldOutline_.startsFunction(old) && outline_.startsFunction(now))
        function = {old, oldOutline_.nextFunction(old + 1, gap.oldEnd), now,
                    outline_.nextFunction(now + 1, gap.nowEnd)};
      const bool wasInside = old < function.oldEnd && oldOutline_.isIndented(old);
      if (!wasInside || (function.now <= now && now < function.nowEnd)) kept.emplace_back(old, now);
    }
    return kept;
  }

  /// The most of `pairs` that rise on both sides.
  static std::vector<Pair> longestInOrder(const std::vector<Pair>& pairs) {
    std::vector<uint32_t> ends, previous(pairs.size());
    for (uint32_t index = 0; index < pairs.size(); ++index) {
      const auto isBefore = [&](uint32_t end) { return pairs[end].second < pairs[index].second; };
      // Few lines ever move, so most go on with the longest chain.
      const auto place =
          ends.empty() || isBefore(ends.back()) ? ends.end() : std::ranges::partition_point(ends, isBefore);
      if (place != ends.begin()) previous[index] = place[-1];
      (place == ends.end() ? ends.emplace_back() : *place) = index;
    }
    std::vector<Pair> chain(ends.size());
    for (size_t length = ends.size(), index = length > 0 ? ends.back() : 0; length-- > 0;
         index = previous[index])
      chain[length] = pairs[index];
    return chain;
  }

  /// In a large gap with nothing to hold on to, any pairing would be a guess.
  void pairRepeatedLines(const Gap& gap) {
    constexpr uint32_t gapLimit = 400;
    if (!gap.isOpen() || gap.oldEnd - gap.old + gap.nowEnd - gap.now > gapLimit) return;
    // The longest common subsequence of what follows each two lines. dtl has one, but clang 19 rejects it.
    const size_t width = gap.nowEnd - gap.now + 1;
    std::vector<uint16_t> lengths((gap.oldEnd - gap.old + 1) * width);
    const auto common = [&](uint32_t old, uint32_t now) -> uint16_t& {
      return lengths[(old - gap.old) * width + now - gap.now];
    };
    for (uint32_t old = gap.oldEnd; old-- > gap.old;)
      for (uint32_t now = gap.nowEnd; now-- > gap.now;)
        common(old, now) = before_[old] == after_[now] ? common(old + 1, now + 1) + 1
                                                       : std::max(common(old + 1, now), common(old, now + 1));
    for (Gap rest = gap; rest.isOpen();) {
      if (before_[rest.old] == after_[rest.now])
        pair(rest.old++, rest.now++);
      else
        ++(common(rest.old + 1, rest.now) >= common(rest.old, rest.now + 1) ? rest.old : rest.now);
    }
  }

  const Outline oldOutline_, outline_;
  const std::vector<uint64_t>&before_, &after_;
  std::vector<uint32_t> partners_;
};

}  // namespace

LineMap::LineMap(const SourceText& before, const SourceText& after)
    : forward_(LinePairing(before, after).run()), backward_(after.lineCount()) {
  for (uint32_t line = 1; line <= forward_.size(); ++line)
    if (forward_[line - 1] != 0) backward_[forward_[line - 1] - 1] = line;
}

std::optional<uint32_t> LineMap::successor(uint32_t line) const {
  if (line < 1 || line > forward_.size() || after(line)) return after(line);
  uint32_t above = line, below = line;
  while (above > 0 && !after(above)) --above;
  while (below <= forward_.size() && !after(below)) ++below;
  const uint32_t start = after(above).value_or(0), end = after(below).value_or(backward_.size() + 1);
  return end - start == below - above ? std::optional(start + line - above) : std::nullopt;
}

}  // namespace heatline
