#pragma once

#include <map>

#include "resolver/resolver.h"

namespace heatline {

/// A function's lines in one build.
struct LineSpan {
  uint32_t first, last;
};

/// Pairs the lines of a function in two builds whose texts are not known. Lines keep their distance from the
/// function's start unless the columns of their code show that they have moved. A line that resembles none
/// gets no partner, unless both its neighbours hold it in place.
std::map<uint32_t, uint32_t> alignLines(const LineShapes& before, LineSpan old, const LineShapes& after,
                                        LineSpan now);

}  // namespace heatline
