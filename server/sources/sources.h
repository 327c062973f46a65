#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/sources/line_map.h"
#include "server/sources/source_history.h"

namespace heatline {

/// How a file's compiled lines lie in its text of today.
struct Placement {
  /// Null if the file is not here.
  TextPointer compiled, today;
  /// Why no line can be placed for certain; empty if they can.
  std::string staleReason;
  LineMap lines;
  /// Whether `lines` is empty because the file is stale.
  bool withheld = false;
};

/// Today's text of each source file: the editor's where it is open, and otherwise what is on disk. It belongs
/// to one thread. Paths are real paths.
class Sources {
public:
  explicit Sources(SourceHistory& history) : history_(history) {}

  void setOpenText(const std::string& path, TextPointer text) { open_[path] = std::move(text); }
  void close(const std::string& path);
  /// Null unless it is open.
  TextPointer openText(const std::string& path) const;

  /// With `showStale`, a stale file's lines are placed as if the first version seen had been compiled.
  /// The result lasts until the next call for that file.
  const Placement& placementOf(const SourceFile& file, bool showStale);

private:
  SourceHistory& history_;
  std::map<std::string, TextPointer> open_;
  std::map<std::string, Placement> placements_;
};

}  // namespace heatline
