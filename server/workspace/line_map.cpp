#include "server/workspace/line_map.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <dtl/dtl.hpp>

namespace heatline {
namespace {

/// A patience diff. A shortest diff pairs any equal lines, and so moves a count to the twin of its line in
/// another function. This one first pairs the lines that have no twin, and looks for the rest between them.
class LinePairing {
public:
  LinePairing(const std::vector<uint64_t>& before, const std::vector<uint64_t>& after)
      : before_(before), after_(after), partners_(before.size()) {}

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
        depth < depthLimit ? longestInOrder(withoutTwins(gap)) : std::vector<Pair>();
    if (anchors.empty()) {
      pairEnds(gap);
      return pairRepeatedLines(gap);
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
    while (gap.isOpen() && before_[gap.old] == after_[gap.now]) pair(gap.old++, gap.now++);
    while (gap.isOpen() && before_[gap.oldEnd - 1] == after_[gap.nowEnd - 1])
      pair(--gap.oldEnd, --gap.nowEnd);
  }

  std::vector<Pair> withoutTwins(const Gap& gap) const {
    struct Seen {
      uint32_t old = 0, now = 0, at = 0;
    };
    tsl::robin_map<uint64_t, Seen> seen;
    seen.reserve(gap.oldEnd - gap.old);
    for (uint32_t old = gap.old; old < gap.oldEnd; ++old) ++seen[before_[old]].old;
    for (uint32_t now = gap.now; now < gap.nowEnd; ++now)
      if (const auto entry = seen.find(after_[now]); entry != seen.end())
        entry.value() = {entry->second.old, entry->second.now + 1, now};
    std::vector<Pair> pairs;
    for (uint32_t old = gap.old; old < gap.oldEnd; ++old)
      if (const Seen& line = seen[before_[old]]; line.old == 1 && line.now == 1)
        pairs.emplace_back(old, line.at);
    return pairs;
  }

  /// The most of `pairs` that rise on both sides.
  static std::vector<Pair> longestInOrder(const std::vector<Pair>& pairs) {
    std::vector<size_t> ends, previous(pairs.size());
    for (size_t index = 0; index < pairs.size(); ++index) {
      const auto place = std::ranges::partition_point(
          ends, [&](size_t end) { return pairs[end].second < pairs[index].second; });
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
    dtl::Diff<uint64_t> diff({&before_[gap.old], before_.data() + gap.oldEnd},
                             {&after_[gap.now], after_.data() + gap.nowEnd});
    diff.compose();
    uint32_t old = gap.old, now = gap.now;
    for (const auto& [line, edit] : diff.getSes().getSequence()) {
      if (edit.type == dtl::SES_COMMON) pair(old, now);
      if (edit.type != dtl::SES_ADD) ++old;
      if (edit.type != dtl::SES_DELETE) ++now;
    }
  }

  const std::vector<uint64_t>&before_, &after_;
  std::vector<uint32_t> partners_;
};

}  // namespace

LineMap::LineMap(const SourceText& before, const SourceText& after)
    : forward_(LinePairing(before.fingerprints(), after.fingerprints()).run()), backward_(after.lineCount()) {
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
