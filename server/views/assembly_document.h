#pragma once

#include "server/views/assembly.h"

namespace heatline {

/// An Assembly as the text of a read-only document, with what an editor needs to tie it to the sources.
struct AssemblyDocument {
  struct Row {
    /// It is printable.
    std::string text;
    /// From 0 to 5.
    int heat = 0;
    /// Indexes into `places`: the lines of its inline chain that can be shown, the workspace's first.
    std::vector<uint32_t> places;
    /// The row that its jump leads to.
    std::optional<size_t> jump;
  };
  struct Place {
    /// An index into the assembly's files, and a line of today's text.
    uint32_t file, line;
  };

  std::vector<Row> rows;
  std::vector<Place> places;
  /// The first and last row of each long stretch without samples.
  std::vector<std::pair<size_t, size_t>> folds;
  /// The row with the most samples.
  size_t hottest = 0;
};

/// `placements` has one for each of the assembly's files. Any thread may call this.
AssemblyDocument documentOf(const Assembly& assembly, const Snapshot& snapshot,
                            std::span<const std::shared_ptr<const Placement>> placements);

}  // namespace heatline
