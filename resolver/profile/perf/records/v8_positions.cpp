#include "resolver/profile/perf/records/v8_positions.h"

#include <algorithm>

namespace heatline::perf {
namespace {

/// A position that more functions have, in as many scripts, tells nothing.
constexpr size_t mostHolders = 256;

}  // namespace

void V8Positions::add(const RecordedFrame& function, std::span<const Position> positions) {
  const RecordedFrame* const known = &*functions_.insert(function).first;
  for (const Position& position : positions)
    if (Functions& holders = byPosition_[position];
        holders.size() <= mostHolders && std::ranges::count(holders, known) == 0)
      holders.push_back(known);
}

const V8Positions::Functions& V8Positions::holdersOf(Position position) const {
  static const Functions none;
  const auto found = byPosition_.find(position);
  return found != byPosition_.end() && found->second.size() <= mostHolders ? found->second : none;
}

std::vector<const RecordedFrame*> V8Positions::ownersOf(const RecordedFrame& outer,
                                                        std::span<const Position> positions) const {
  // Any function may share one position by chance. One that alone explains two was inlined.
  std::map<const RecordedFrame*, int> explained;
  for (const Position& position : std::set(positions.begin(), positions.end()))
    if (const Functions& holders = holdersOf(position); holders.size() == 1) ++explained[holders.front()];

  std::vector<const RecordedFrame*> owners;
  for (const Position& position : positions) {
    Functions likely;
    std::ranges::copy_if(holdersOf(position), std::back_inserter(likely), [&](const RecordedFrame* holder) {
      return *holder == outer || explained[holder] >= 2;
    });
    owners.push_back(likely.size() == 1 ? likely.front() : nullptr);
  }
  return owners;
}

}  // namespace heatline::perf
