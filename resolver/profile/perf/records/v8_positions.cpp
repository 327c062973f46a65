#include "resolver/profile/perf/records/v8_positions.h"

#include <algorithm>

namespace heatline::perf {

/// A position that more functions than this have, in as many scripts, tells nothing.
constexpr size_t mostAtOnePosition = 256;

void V8Positions::add(const RecordedFrame& function, std::span<const Position> positions) {
  const RecordedFrame* const known = &*functions_.insert(function).first;
  for (const Position& position : positions)
    if (auto& there = byPosition_[position];
        there.size() <= mostAtOnePosition && std::ranges::count(there, known) == 0)
      there.push_back(known);
}

std::span<const RecordedFrame* const> V8Positions::functionsAt(Position position) const {
  const auto found = byPosition_.find(position);
  if (found == byPosition_.end() || found->second.size() > mostAtOnePosition) return {};
  return found->second;
}

std::vector<const RecordedFrame*> V8Positions::ownersOf(const RecordedFrame& outer,
                                                        std::span<const Position> positions) const {
  const auto found = functions_.find(outer);
  const RecordedFrame* const own = found != functions_.end() ? &*found : nullptr;
  // Any function may share one position by chance. One that alone explains two was inlined.
  std::map<const RecordedFrame*, int> explained{{own, 2}};
  for (const Position& position : std::set(positions.begin(), positions.end()))
    if (const auto there = functionsAt(position); there.size() == 1) ++explained[there.front()];

  std::vector<const RecordedFrame*> owners;
  for (const Position& position : positions) {
    std::vector<const RecordedFrame*> likely;
    std::ranges::copy_if(functionsAt(position), std::back_inserter(likely),
                         [&](const RecordedFrame* function) {
                           return explained.contains(function) && explained.at(function) >= 2;
                         });
    owners.push_back(likely.size() == 1 ? likely.front() : nullptr);
  }
  return owners;
}

}  // namespace heatline::perf
