#pragma once

#include <map>

#include "resolver/heat/frames.h"
#include "server/sources/source_history.h"

namespace heatline {

/// Looks at the source files on disk from time to time. One thread at a time may use it.
class SourceWatch {
public:
  explicit SourceWatch(SourceHistory& history) : history_(history) {}

  /// Notes the present text of the `open` files and of the user's files in `runs`, which may be edited
  /// elsewhere. Returns whether a file has appeared or changed that may give a place to lines that have none.
  bool poll(const std::vector<std::string>& open, const std::vector<const Frames*>& runs);

private:
  /// Whether this text of the file has not been judged or reported yet.
  bool isNews(const std::string& path, const TextPointer& text, const TextPointer& judged);

  SourceHistory& history_;
  /// By path: the MD5 that was reported last.
  std::map<std::string, std::string> reported_;
};

}  // namespace heatline
