#include "server/sources/line_diff.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace heatline {
namespace {

/// Finds the best common subsequence of short runs exactly. Long runs are first cut at the lines that have no
/// twin, as a patience diff does.
class LineDiff {
public:
  using Pair = std::pair<uint32_t, uint32_t>;

  LineDiff(std::span<const DiffLine> before, std::span<const DiffLine> after)
      : before_(before), after_(after) {}

  std::vector<Pair> run() && {
    pairGap({0, static_cast<uint32_t>(before_.size()), 0, static_cast<uint32_t>(after_.size())}, 0);
    std::ranges::sort(pairs_);
    return std::move(pairs_);
  }

private:
  /// Indexes of the lines that are still to be paired.
  struct Gap {
    uint32_t old, oldEnd, now, nowEnd;

    bool isOpen() const { return old < oldEnd && now < nowEnd; }
    bool isSmall() const { return uint64_t{oldEnd - old} * (nowEnd - now) <= 90'000; }
  };

  bool areEqual(uint32_t old, uint32_t now) const {
    return before_[old].fingerprint == after_[now].fingerprint;
  }
  void pair(uint32_t old, uint32_t now) { pairs_.emplace_back(before_[old].number, after_[now].number); }

  void pairGap(Gap gap, int depth) {
    constexpr int depthLimit = 16;
    if (!gap.isOpen()) return;
    if (std::ranges::equal(before_.subspan(gap.old, gap.oldEnd - gap.old),
                           after_.subspan(gap.now, gap.nowEnd - gap.now), {}, &DiffLine::fingerprint,
                           &DiffLine::fingerprint))
      return pairEnds(gap);
    if (gap.isSmall()) return pairExactly(gap);

    const std::vector<Pair> anchors =
        depth < depthLimit ? longestInOrder(withoutTwins(gap)) : std::vector<Pair>();
    if (anchors.empty()) {
      pairEnds(gap);
      // In a large gap with no anchor, any pairing would be a guess.
      if (gap.isOpen() && gap.isSmall()) pairExactly(gap);
      return;
    }
    for (const auto& [old, now] : anchors) {
      pairGap({gap.old, old, gap.now, now}, depth + 1);
      pair(old, now);
      gap.old = old + 1;
      gap.now = now + 1;
    }
    pairGap(gap, depth + 1);
  }

  void pairEnds(Gap& gap) {
    while (gap.isOpen() && areEqual(gap.old, gap.now)) pair(gap.old++, gap.now++);
    while (gap.isOpen() && areEqual(gap.oldEnd - 1, gap.nowEnd - 1)) pair(--gap.oldEnd, --gap.nowEnd);
  }

  std::vector<Pair> withoutTwins(const Gap& gap) const {
    constexpr uint32_t absent = UINT32_MAX, twinned = absent - 1;
    std::vector<Pair> pairs;
    tsl::robin_map<uint64_t, uint32_t> places;
    places.reserve(gap.oldEnd - gap.old);
    for (uint32_t old = gap.old; old < gap.oldEnd; ++old)
      if (const auto [place, isNew] = places.try_emplace(before_[old].fingerprint, pairs.size()); isNew)
        pairs.emplace_back(old, absent);
      else
        pairs[place->second].second = twinned;
    for (uint32_t now = gap.now; now < gap.nowEnd; ++now)
      if (const auto place = places.find(after_[now].fingerprint); place != places.end()) {
        uint32_t& partner = pairs[place->second].second;
        partner = partner == absent ? now : twinned;
      }
    std::erase_if(pairs, [](const Pair& pair) { return pair.second >= twinned; });
    return pairs;
  }

  /// Returns the longest subsequence of `pairs` that increases on both sides.
  static std::vector<Pair> longestInOrder(const std::vector<Pair>& pairs) {
    std::vector<uint32_t> ends, previous(pairs.size());
    for (uint32_t index = 0; index < pairs.size(); ++index) {
      const auto isBefore = [&](uint32_t end) { return pairs[end].second < pairs[index].second; };
      // Few lines ever move, so most pairs extend the longest chain.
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

  /// A pair scores 16. Two pairs that follow each other on both sides score 1 more, or 3 if the first opens a
  /// block. They score 4 if the second is that block's first statement, so that a loop's head stays with its
  /// body rather than with the head around it. The lines just outside the gap count as pairs.
  void pairExactly(const Gap& gap) {
    struct Scores {
      /// The best score from two lines on: in any case, and if the two are paired.
      int32_t best = 0, paired = INT32_MIN / 2;
    };
    const size_t width = gap.nowEnd - gap.now + 1;
    std::vector<Scores> table((gap.oldEnd - gap.old + 1) * width);
    const auto at = [&](uint32_t old, uint32_t now) -> Scores& {
      return table[(old - gap.old) * width + now - gap.now];
    };
    const auto bonusBefore = [&](uint32_t old) {
      if (old == 0 || !before_[old - 1].opensBlock) return 1;
      return old < before_.size() && before_[old].opensBlock ? 3 : 4;
    };

    at(gap.oldEnd, gap.nowEnd).paired = 0;
    for (uint32_t old = gap.oldEnd; old-- > gap.old;)
      for (uint32_t now = gap.nowEnd; now-- > gap.now;) {
        Scores& here = at(old, now);
        if (const Scores& next = at(old + 1, now + 1); areEqual(old, now))
          here.paired = 16 + std::max(next.best, next.paired + bonusBefore(old + 1));
        here.best = std::max({here.paired, at(old + 1, now).best, at(old, now + 1).best});
      }

    bool followsPair = true;
    for (Gap rest = gap; rest.isOpen();) {
      const int32_t paired = at(rest.old, rest.now).paired + (followsPair ? bonusBefore(rest.old) : 0);
      const int32_t withoutOld = at(rest.old + 1, rest.now).best,
                    withoutNew = at(rest.old, rest.now + 1).best;
      // Of two equally good twins, a line that opens a block takes the later, which is nearer to its body.
      followsPair = paired >= withoutOld && paired >= withoutNew + (before_[rest.old].opensBlock ? 1 : 0);
      if (followsPair)
        pair(rest.old++, rest.now++);
      else
        ++(withoutOld > withoutNew ? rest.old : rest.now);
    }
  }

  std::span<const DiffLine> before_, after_;
  std::vector<Pair> pairs_;
};

}  // namespace

std::vector<std::pair<uint32_t, uint32_t>> commonLines(std::span<const DiffLine> before,
                                                       std::span<const DiffLine> after) {
  return LineDiff(before, after).run();
}

}  // namespace heatline
