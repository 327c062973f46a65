#include "resolver/dwarf/line_index.h"

namespace heatline::dwarf {

LineIndex::LineIndex(const LineProgram& program, const std::function<bool(uint64_t)>& isCode)
    : program_(program) {
  constexpr size_t rowsPerRun = 96;
  std::vector<RangeIndex<Run>::Entry> runs;
  uint32_t sequence = 0;
  bool live = false;
  size_t rows = 0;
  LineRow previous{.endsSequence = true};
  for (auto position = program.start(); program.advance(position); previous = position.row) {
    const LineRow& row = position.row;
    const bool startsSequence = previous.endsSequence || row.address < previous.address;
    if (startsSequence) {
      ++sequence;
      live = isCode(row.address);
    }
    if (!live) continue;
    if (!startsSequence) runs.back().range.high = row.address;
    // The last row at an address wins, so rows of one address stay in one run.
    if (startsSequence || (++rows >= rowsPerRun && row.address > previous.address && !row.endsSequence)) {
      runs.push_back({{row.address, row.address}, {position, sequence}});
      rows = 0;
    }
  }
  runs.shrink_to_fit();
  runs_ = RangeIndex<Run>(std::move(runs));
}

std::vector<LineIndex::Match> LineIndex::at(uint64_t address) const {
  std::vector<Match> matches;
  runs_.forEachAt(address, [&](const auto& run) {
    LineProgram::Position position = run.value.first;
    LineRow row = position.row;
    while (program_.advance(position) && position.row.address <= address && !position.row.endsSequence)
      row = position.row;
    matches.push_back({row, run.value.sequence});
  });
  std::ranges::sort(matches, {}, &Match::sequence);
  return matches;
}

std::vector<LineIndex::Match> LineIndex::startingIn(AddressRange range) const {
  std::vector<Match> matches;
  runs_.forEachIn(range, [&](const auto& run) {
    LineProgram::Position position = run.value.first;
    do {
      if (position.row.address >= range.low) matches.push_back({position.row, run.value.sequence});
    } while (program_.advance(position) && position.row.address < std::min(range.high, run.range.high) &&
             !position.row.endsSequence);
  });
  return matches;
}

std::vector<AddressRange> LineIndex::coverage() const {
  std::vector<AddressRange> ranges;
  for (const auto& run : runs_.entries()) ranges.push_back(run.range);
  return ranges;
}

}  // namespace heatline::dwarf
