#pragma once

#include "resolver/core/function_shape.h"
#include "server/sources/file_kinds.h"
#include "server/sources/source_text.h"

namespace heatline {

/// How well a text agrees with the shapes of some functions.
struct Fit {
  /// Marks that the compiled text cannot have missed.
  int contradictions = 0;
  /// Marks that are missed as they would be if a macro renamed something, or if the file was preprocessed
  /// before it was compiled, as with -save-temps or distcc.
  int doubts = 0;
  /// How unlikely it is that the marks that agree do so by chance. It is 0 without columns.
  int support = 0;

  bool isExact() const { return contradictions == 0 && doubts == 0; }
  /// Whether an exact fit shows more than the times of files do.
  bool isConclusive() const { return isExact() && support >= 10; }

  Fit& operator+=(const Fit& other) {
    contradictions += other.contradictions;
    doubts += other.doubts;
    support += other.support;
    return *this;
  }
};

/// Tests how well function shapes fit one text.
class ShapeFitter {
public:
  ShapeFitter(const SourceText& text, Positions positions) : text_(text), positions_(positions) {}

  /// Returns the fit with the whole shape moved down by `shift` lines.
  Fit fit(const FunctionShape& shape, int32_t shift = 0) const;
  Fit fit(std::span<const FunctionShape> shapes) const;

  /// For each shape, the shift at which its function is in the text, unchanged. Nothing where it has changed
  /// or could be at several places. The shapes are sorted by line.
  std::vector<std::optional<int32_t>> find(std::span<const FunctionShape> shapes) const;

  /// The heads of the text's functions that have the shape's name and, where that tells, its class.
  std::vector<uint32_t> headsOf(const FunctionShape& shape) const;

private:
  uint32_t lineOfName(const FunctionShape& shape, uint32_t head) const;
  Fit fitOfHead(const FunctionShape& shape, uint32_t line) const;
  Fit fitOfMark(const SourceMark& mark, uint32_t line) const;
  Fit fitOfTokenEdge(const SourceMark& mark, std::string_view line) const;
  bool hasExchangedCalls(const FunctionShape& shape, int32_t shift) const;
  std::vector<int32_t> shiftsThatFit(const FunctionShape& shape,
                                     std::span<const uint32_t> linesWithName) const;
  bool standsAlone(const FunctionShape& shape, int32_t shift) const;

  const SourceText& text_;
  Positions positions_;
  bool hasColumns_ = hasColumns(positions_);
};

}  // namespace heatline
