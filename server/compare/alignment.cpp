#include "server/compare/alignment.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace heatline {
namespace {

constexpr int farthestShift = 200;
/// One line that agrees in several columns is worth a shift, and one that agrees in a single column is not.
constexpr double shiftCost = 0.6;

double likeness(uint64_t before, uint64_t after) {
  return static_cast<double>(std::popcount(before & after)) / std::popcount(before | after);
}

/// For each line, the shift from its old distance that makes all lines agree best, with the fewest changes.
/// `shapeAt(index, shift)` is the new shape that a line would have.
template <class ShapeAt>
std::vector<int> bestShifts(const std::vector<uint64_t>& shapes, ShapeAt shapeAt) {
  constexpr int width = 2 * farthestShift + 1;
  std::vector<double> scores(width, -shiftCost);
  scores[farthestShift] = 0;
  std::vector<std::vector<int16_t>> cameFrom;
  const auto bestOf = [&] { return static_cast<int16_t>(std::ranges::max_element(scores) - scores.begin()); };
  for (size_t index = 0; index < shapes.size(); ++index) {
    const int16_t best = bestOf();
    const double shifted = scores[best] - shiftCost;
    std::vector<int16_t>& origins = cameFrom.emplace_back();
    for (int16_t state = 0; state < width; ++state) {
      const uint64_t now = shapeAt(index, state - farthestShift);
      // Of equal choices, the nearest.
      const double arriving = shifted - 1e-4 * std::abs(state - best);
      origins.push_back(scores[state] >= arriving ? state : best);
      scores[state] = std::max(scores[state], arriving) +
                      likeness(shapes[index], now) * (std::popcount(shapes[index] & now) > 1 ? 1 : 0.5);
    }
  }
  std::vector<int> shifts(shapes.size());
  for (int state = bestOf(), index = static_cast<int>(shapes.size()); index-- > 0;
       state = cameFrom[index][state])
    shifts[index] = state - farthestShift;
  return shifts;
}

}  // namespace

std::map<uint32_t, uint32_t> alignLines(const LineShapes& before, LineSpan old, const LineShapes& after,
                                        LineSpan now) {
  std::vector<uint32_t> lines;
  std::vector<uint64_t> shapes;
  for (auto entry = before.lower_bound(old.first); entry != before.end() && entry->first <= old.last;
       ++entry) {
    lines.push_back(entry->first);
    shapes.push_back(entry->second);
  }
  const auto lineAt = [&](size_t index, int shift) {
    return int64_t{lines[index]} - old.first + now.first + shift;
  };
  const auto shapeAt = [&](size_t index, int shift) -> uint64_t {
    const int64_t line = lineAt(index, shift);
    const auto found =
        line >= now.first && line <= now.last ? after.find(static_cast<uint32_t>(line)) : after.end();
    return found != after.end() ? found->second : 0;
  };
  const std::vector<int> shifts = bestShifts(shapes, shapeAt);

  const auto resembles = [&](size_t index) {
    return likeness(shapes[index], shapeAt(index, shifts[index])) >= 0.5;
  };
  const auto isHeld = [&](size_t index) {
    size_t above = index, below = index;
    while (above > 0 && !resembles(above)) --above;
    while (below + 1 < lines.size() && !resembles(below)) ++below;
    return (resembles(above) ? shifts[above] : 0) == shifts[index] && resembles(below) &&
           shifts[below] == shifts[index];
  };
  std::map<uint32_t, uint32_t> partners;
  int64_t last = 0;
  for (size_t index = 0; index < lines.size(); ++index)
    if (const int64_t line = lineAt(index, shifts[index]);
        line > last && shapeAt(index, shifts[index]) != 0 && (resembles(index) || isHeld(index)))
      partners[lines[index]] = static_cast<uint32_t>(last = line);
  return partners;
}

}  // namespace heatline
