#include "resolver/dwarf/line_index.h"

namespace heatline::dwarf {

// Without the attribute, gcc makes a call for each row.
[[gnu::flatten]] LineIndex::LineIndex(const LineProgram& program, const std::function<bool(uint64_t)>& isCode)
    : program_(program) {
  constexpr size_t rowsPerRun = 48;
  std::vector<RangeIndex<Run>::Entry> runs;
  uint32_t sequence = 0;
  bool live = false, ended = true;
  size_t rows = 0;
  uint64_t previous = 0;
  const auto endRun = [&](uint64_t address) {
    if (live) runs.back().range.high = address;
  };
  program.scan(LineProgram::start(), [&](const LineProgram::Position& position) {
    const uint64_t address = position.row.address;
    const bool startsSequence = ended || address < previous;
    // The last row at an address wins, so rows of one address stay in one run.
    if (startsSequence || (++rows >= rowsPerRun && address > previous && !position.row.endsSequence))
        [[unlikely]] {
      endRun(startsSequence ? previous : address);
      if (startsSequence) live = isCode(address);
      if (live) runs.push_back({{address, address}, {position, sequence += startsSequence ? 1 : 0}});
      rows = 0;
    }
    previous = address;
    ended = position.row.endsSequence;
    return true;
  });
  endRun(previous);
  runs.shrink_to_fit();
  runs_ = RangeIndex<Run>(std::move(runs));
}

std::vector<LineIndex::Match> LineIndex::at(uint64_t address) const {
  std::vector<Match> matches;
  runs_.forEachAt(address, [&](const auto& run) {
    LineRow row = run.value.first.row;
    program_.scan(run.value.first, [&](const LineProgram::Position& next) {
      if (next.row.address > address || next.row.address < row.address || next.row.endsSequence) return false;
      row = next.row;
      return true;
    });
    matches.push_back({row, run.value.sequence});
  });
  std::ranges::sort(matches, {}, &Match::sequence);
  return matches;
}

std::vector<AddressRange> LineIndex::coverage() const {
  std::vector<AddressRange> ranges;
  for (const auto& run : runs_.entries()) ranges.push_back(run.range);
  return ranges;
}

}  // namespace heatline::dwarf
