#include "resolver/profile/text/folded_count.h"

#include <algorithm>
#include <cstdlib>

#include "resolver/profile/limits.h"
#include "resolver/support/words.h"

namespace heatline::text {
namespace {

constexpr int32_t million = 1'000'000;

}  // namespace

std::optional<FoldedCount> FoldedCount::parse(std::string_view word) {
  const bool isNegative = word.starts_with('-');
  if (word.ends_with('.')) return std::nullopt;
  const bool startsAtPoint = word.starts_with('.') || word.starts_with("-.");
  const std::string_view digits = takeUntil(word, '.');
  const auto whole = startsAtPoint ? 0 : number<int64_t>(digits);
  if (!whole || !std::ranges::all_of(word, isDigit)) return std::nullopt;
  int32_t millionths = 0;
  for (size_t place = 0; place < 6; ++place)
    millionths = millionths * 10 + (place < word.size() ? word[place] - '0' : 0);
  if (word.size() > 6 && word[6] >= '5') ++millionths;
  return FoldedCount{*whole, isNegative ? -millionths : millionths};
}

void addFractions(Profile& profile, const std::vector<int64_t>& millionths) {
  if (millionths.empty()) return;
  // Fractions are read only outside exports, so they all belong to one event.
  const EventId event = profile.tallies[millionths.size() - 1].event;
  const auto fractionOf = [&](size_t tally) { return tally < millionths.size() ? millionths[tally] : 0; };
  Count magnitude;
  for (size_t index = 0; index < profile.tallies.size(); ++index) {
    limits::addMagnitude(magnitude, profile.tallies[index].count);
    limits::addMagnitude(magnitude, {.weight = std::abs(fractionOf(index)) / million + 1});
  }
  const bool fits = magnitude.weight <= INT64_MAX / million;

  for (size_t index = 0; index < profile.tallies.size(); ++index) {
    if (profile.tallies[index].event != event) continue;
    Count& count = profile.tallies[index].count;
    const int64_t fraction = fractionOf(index);
    const int64_t rounded = count.weight + (fraction + (fraction < 0 ? -million : million) / 2) / million;
    count.weight = fits ? count.weight * million + fraction : rounded;
    // A stack that has any weight has at least one sample.
    count.samples = rounded != 0 ? rounded : std::clamp<int64_t>(count.weight, -1, 1);
  }
  if (fits) profile.events[event].unit = "millionths";
  profile.events[event].hasSampleCounts = false;
}

}  // namespace heatline::text
