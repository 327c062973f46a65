#include "resolver/heat/owners.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "resolver/support/hash.h"

namespace heatline {
namespace {

struct Claim {
  Frame frame;
  Count count;
};

/// One for each function on each of the lines chosen.
std::vector<Claim> claimsTo(const std::vector<bool>& lines, const SymbolizedProfile& symbolized,
                            const Heat& heat) {
  std::vector<Claim> claims;
  tsl::robin_map<uint64_t, size_t, WordHash> places;
  for (const LocationId location : symbolized.frames.chains.ids())
    for (const Frame& frame : symbolized.frames.at(location)) {
      if (frame.line == noId<LineId> || !lines[indexOf(frame.line)]) continue;
      const auto [place, isNew] = places.try_emplace(pack(frame.line, frame.function), claims.size());
      if (isNew) claims.push_back({frame});
      for (const uint32_t node : symbolized.tree.nodesAt(location))
        claims[place->second].count += heat.passing[node];
    }
  return claims;
}

}  // namespace

Table<LineId, FunctionId> ownersOfLines(const SymbolizedProfile& symbolized, const Heat& heat) {
  const Frames& frames = symbolized.frames;
  Table<LineId, FunctionId> owners(frames.lines.size(), noId<FunctionId>);
  std::vector<bool> isShared(frames.lines.size());
  for (const Frame& frame : frames.all)
    if (frame.line != noId<LineId>)
      if (const FunctionId other = std::exchange(owners[frame.line], frame.function);
          other != noId<FunctionId> && other != frame.function)
        isShared[indexOf(frame.line)] = true;

  const std::vector<Claim> claims = claimsTo(isShared, symbolized, heat);
  Table<LineId, int64_t> heaviest(frames.lines.size());
  for (const auto& [frame, count] : claims)
    heaviest[frame.line] = std::max(heaviest[frame.line], count.weight);
  // At the edges of inlined code, compilers give some instructions the line of one function and the name of
  // another. Such a claim is small, or comes from a function that starts in another file or further down.
  const auto rank = [&](const Claim& claim) {
    const Line& line = frames.lines[claim.frame.line];
    const LineId definition = frames.functions[claim.frame.function].definition;
    const bool isAround = definition != noId<LineId> && frames.lines[definition].file == line.file &&
                          frames.lines[definition].number <= line.number;
    return std::tuple(claim.count.weight < heaviest[claim.frame.line] / 10,
                      isAround ? frames.lines[definition].number : UINT32_MAX, ~claim.count.weight);
  };
  Table<LineId, const Claim*> best(frames.lines.size());
  for (const Claim& claim : claims)
    if (const Claim*& first = best[claim.frame.line]; first == nullptr || rank(claim) < rank(*first)) {
      first = &claim;
      owners[claim.frame.line] = claim.frame.function;
    }
  return owners;
}

}  // namespace heatline
