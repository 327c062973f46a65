#include "resolver/profile/perf/records/v8_positions.h"

#include <algorithm>

namespace heatline::perf {
namespace {

/// A position that more functions have, in as many scripts, tells nothing.
constexpr size_t mostHolders = 256;

/// The last line that is reached from the function's start without a long jump.
uint32_t likelyEndOf(const RecordedFrame& function, const std::set<V8Positions::Position>& positions) {
  constexpr uint32_t longestGap = 20;
  uint32_t end = function.functionLine;
  for (const auto& [line, column] : positions)
    if (line > end && line - end <= longestGap) end = line;
  return end;
}

}  // namespace

void V8Positions::add(const RecordedFrame& function, std::span<const Position> positions, bool isOptimised) {
  auto& [known, hasUnoptimised] = *functions_.try_emplace(function, false).first;
  hasUnoptimised |= !isOptimised && !positions.empty();
  for (const Position& position : positions)
    if (Functions& holders =
            isOptimised ? byPosition_[position].optimised : byPosition_[position].unoptimised;
        holders.size() <= mostHolders && std::ranges::count(holders, &known) == 0)
      holders.push_back(&known);
}

bool V8Positions::isInOtherScript(Position position, const RecordedFrame& function) const {
  const auto isOther = [&](const RecordedFrame* holder) { return holder->file != function.file; };
  const auto& [unoptimised, optimised] = byPosition_.at(position);
  return std::ranges::any_of(unoptimised, isOther) || std::ranges::any_of(optimised, isOther);
}

std::vector<const RecordedFrame*> V8Positions::ownersOf(const RecordedFrame& outer,
                                                        std::span<const Position> positions) const {
  const auto& [own, hasUnoptimised] = *functions_.find(outer);
  const std::set distinct(positions.begin(), positions.end());
  // Any function may share one position by chance. One that alone explains two was inlined.
  std::map<const RecordedFrame*, int> explained{{&own, 2}};
  for (const Position& position : distinct)
    if (const Functions& holders = byPosition_.at(position).unoptimised; holders.size() == 1)
      ++explained[holders.front()];
  std::erase_if(explained, [](const auto& entry) { return entry.second < 2; });

  const uint32_t end = likelyEndOf(own, distinct);
  std::vector<const RecordedFrame*> owners;
  for (const Position& position : positions) {
    const Functions& holders = byPosition_.at(position).unoptimised;
    Functions likely;
    std::ranges::copy_if(holders, std::back_inserter(likely),
                         [&](const RecordedFrame* holder) { return explained.contains(holder); });
    // A hot loop can go from the interpreter straight to optimised code.
    if (likely.empty() && !hasUnoptimised && own.functionLine <= position.first && position.first <= end &&
        !isInOtherScript(position, own))
      likely = {&own};
    owners.push_back(likely.size() == 1 && holders.size() <= mostHolders ? likely.front() : nullptr);
  }
  return owners;
}

}  // namespace heatline::perf
