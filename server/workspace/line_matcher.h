#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "server/workspace/line_map.h"
#include "server/workspace/snapshot.h"

namespace heatline {

/// Finds the line of today's build that answers to a line of the baseline's.
class LineMatcher {
public:
  LineMatcher(const Snapshot& now, const Frames& old, SourceHistory& history);

  struct Match {
    const SourceFile* file;
    uint32_t number;
  };
  std::optional<Match> match(const Frame& frame);

  /// Whether it knows both texts of the file, or that they are one.
  bool knowsTexts(FileId file) { return fileMatch(file).isSameBuild || fileMatch(file).byText; }
  /// Both are true also of the user's own code where that cannot be told.
  bool isEdited(FileId file);
  bool isEdited(const Function& function);

private:
  struct FileMatch {
    const SourceFile* source;
    bool isSameBuild = false;
    TextPointer before, after;
    std::optional<LineMap> byText;
  };

  const FileMatch& fileMatch(FileId id);
  std::optional<Match> byDistance(const Line& line, const Function& function) const;
  bool runsOver(const Match& match, const Line& line, const Line& start) const;

  const Snapshot& now_;
  const Frames& old_;
  SourceHistory& history_;
  std::unordered_multimap<std::string_view, Line> definitions_;
  std::map<FileId, FileMatch> files_;
};

}  // namespace heatline
