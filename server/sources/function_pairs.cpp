#include "server/sources/function_pairs.h"

#include <algorithm>
#include <map>
#include <set>

#include "resolver/support/hash.h"

namespace heatline {
namespace {

/// The most pairs of functions whose bodies are compared in one step.
constexpr size_t choiceLimit = 1'024;
/// The share of its lines that a function must keep to be recognised under another name.
constexpr double leastLikeness = 0.6;

/// The hashes by which a function is recognised in another text.
struct FunctionTraits {
  uint64_t scope, name, head, body;
  bool hasBody;
};

std::span<const uint64_t> bodyOf(const OutlinedText& text, size_t index) {
  const Outline::Function& function = text.outline.functions()[index];
  return text.fingerprints.subspan(function.opening, function.last - function.opening);
}

std::vector<FunctionTraits> traitsOf(const OutlinedText& text) {
  const auto hashOf = [](std::span<const uint64_t> lines) {
    uint64_t hash = 0;
    for (const uint64_t line : lines) hash = hashWords(hash, line);
    return hash;
  };
  const std::hash<std::string_view> hashText;
  std::vector<FunctionTraits> traits;
  traits.reserve(text.outline.functions().size());
  for (const Outline::Function& function : text.outline.functions()) {
    const std::span<const uint64_t> body = bodyOf(text, traits.size());
    traits.push_back(
        {hashText(function.scope), hashText(function.name),
         hashOf(text.fingerprints.subspan(function.head - 1, function.opening - function.head + 1)),
         hashOf(body), body.size() > 1});
  }
  return traits;
}

class FunctionPairing {
public:
  FunctionPairing(const OutlinedText& before, const OutlinedText& after) : before_(before), after_(after) {}

  std::vector<std::optional<size_t>> run() && {
    // From the surest evidence to the weakest. A name goes before a body, or a copy would take the counts of
    // an original that was then edited. A key of 0 pairs nothing.
    using Traits = const FunctionTraits&;
    pairBy([](Traits its) { return hashWords(hashWords(its.scope, its.head), its.body); });
    pairBy([](Traits its) { return hashWords(its.scope, its.head); });
    pairBy([](Traits its) { return hashWords(its.scope, its.name); });
    pairBy([](Traits its) { return hashWords(its.head, its.body); });
    pairBy([](Traits its) { return its.hasBody ? its.body : 0; });
    pairRenamedAndEdited();
    pairMutuallyAlike();
    return std::move(partners_);
  }

private:
  /// The keys and indexes of the functions that are not paired yet, in order.
  using Keyed = std::vector<std::pair<uint64_t, size_t>>;
  using Group = std::span<const Keyed::value_type>;

  void pair(size_t old, size_t now) {
    partners_[old] = now;
    isTaken_[now] = true;
  }

  template <class Key>
  void pairBy(Key keyOf) {
    Keyed olds, news;
    for (size_t old = 0; old < old_.size(); ++old)
      if (!partners_[old] && keyOf(old_[old]) != 0) olds.emplace_back(keyOf(old_[old]), old);
    for (size_t now = 0; now < new_.size() && !olds.empty(); ++now)
      if (!isTaken_[now]) news.emplace_back(keyOf(new_[now]), now);
    std::ranges::sort(olds);
    std::ranges::sort(news);
    for (auto first = olds.begin(); first != olds.end();) {
      const auto last = std::ranges::upper_bound(olds, first->first, {}, &Keyed::value_type::first);
      pairGroups({first, last}, std::ranges::equal_range(news, first->first, {}, &Keyed::value_type::first));
      first = last;
    }
  }

  /// Among functions of one key, those are paired whose bodies and neighbours agree best.
  void pairGroups(Group olds, Group news) {
    if (olds.size() == 1 && news.size() == 1) return pair(olds[0].second, news[0].second);
    if (olds.size() * news.size() > choiceLimit) {
      for (size_t index = 0; olds.size() == news.size() && index < olds.size(); ++index)
        pair(olds[index].second, news[index].second);
      return;
    }
    struct Choice {
      std::pair<double, int> agreement;
      size_t old, now;
    };
    std::vector<Choice> choices;
    for (const auto& [oldKey, old] : olds)
      for (const auto& [newKey, now] : news)
        choices.push_back({{likeness(old, now), equalNeighbours(old, now)}, old, now});
    std::ranges::stable_sort(choices, std::greater(), &Choice::agreement);
    for (const auto& [agreement, old, now] : choices)
      if (!partners_[old] && !isTaken_[now]) pair(old, now);
  }

  /// Such a function still has its place between the same neighbours, and most of its lines.
  void pairRenamedAndEdited() {
    for (size_t old = 0; old < old_.size(); ++old) {
      if (partners_[old] || (old > 0 && !partners_[old - 1])) continue;
      const size_t now = old > 0 ? *partners_[old - 1] + 1 : 0;
      if (now < new_.size() && !isTaken_[now] && likeness(old, now) > leastLikeness) pair(old, now);
    }
  }

  /// Pairs two of the remaining functions if they have most lines in common, and neither has another match.
  void pairMutuallyAlike() {
    std::vector<size_t> olds, news;
    for (size_t old = 0; old < old_.size(); ++old)
      if (!partners_[old]) olds.push_back(old);
    for (size_t now = 0; now < new_.size(); ++now)
      if (!isTaken_[now]) news.push_back(now);
    if (olds.size() * news.size() > choiceLimit) return;
    std::multimap<size_t, size_t> alike;
    std::multiset<size_t> wanted;
    for (const size_t old : olds)
      for (const size_t now : news)
        if (bodyOf(before_, old).size() > 3 && likeness(old, now) > leastLikeness)
          alike.emplace(old, *wanted.insert(now));
    for (const auto& [old, now] : alike)
      if (alike.count(old) == 1 && wanted.count(now) == 1) pair(old, now);
  }

  /// The share of the distinct lines of two bodies that both have.
  double likeness(size_t old, size_t now) const {
    if (old_[old].body == new_[now].body) return old_[old].hasBody ? 1 : 0;
    const std::span<const uint64_t> oldBody = bodyOf(before_, old), newBody = bodyOf(after_, now);
    const std::set<uint64_t> oldLines(oldBody.begin(), oldBody.end()),
        newLines(newBody.begin(), newBody.end());
    const auto shared =
        std::ranges::count_if(oldLines, [&](uint64_t line) { return newLines.contains(line); });
    return 2 * static_cast<double>(shared) / static_cast<double>(oldLines.size() + newLines.size());
  }

  int equalNeighbours(size_t old, size_t now) const {
    const auto headAt = [](const std::vector<FunctionTraits>& all, size_t index) {
      return index < all.size() ? all[index].head : 0;
    };
    return (headAt(old_, old - 1) == headAt(new_, now - 1) ? 1 : 0) +
           (headAt(old_, old + 1) == headAt(new_, now + 1) ? 1 : 0);
  }

  const OutlinedText &before_, &after_;
  const std::vector<FunctionTraits> old_ = traitsOf(before_), new_ = traitsOf(after_);
  std::vector<std::optional<size_t>> partners_ = std::vector<std::optional<size_t>>(old_.size());
  std::vector<bool> isTaken_ = std::vector<bool>(new_.size());
};

}  // namespace

std::vector<std::optional<size_t>> pairFunctions(const OutlinedText& before, const OutlinedText& after) {
  return FunctionPairing(before, after).run();
}

}  // namespace heatline
