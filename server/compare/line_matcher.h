#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>

#include "server/compare/alignment.h"
#include "server/model/snapshot.h"
#include "server/sources/line_map.h"

namespace heatline {

/// Two builds may lie in different folders, so their files and binaries are matched by this.
std::string baseNameOf(const std::string& path);

/// Finds the line of today's build that answers to a line of the baseline's.
class LineMatcher {
public:
  LineMatcher(const Snapshot& now, const Recording& old, Resolver& resolver, SourceHistory& history);

  struct Match {
    const SourceFile* file;
    uint32_t number;
  };
  std::optional<Match> match(const Frame& frame);

  /// The symbols of the functions that were matched without their texts, and not line for line.
  const std::set<std::string_view>& doubtfulFunctions() const { return doubtful_; }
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
  /// A function of the baseline's in today's build.
  struct FunctionMatch {
    const SourceFile* file = nullptr;
    LineSpan old{}, now{};
    /// Nothing where a binary is missing, and only the distance can be kept.
    std::optional<std::map<uint32_t, uint32_t>> partners;
  };

  std::optional<Match> byFunction(const Line& line, FunctionId function);
  FunctionMatch functionMatch(FunctionId id) const;

  const Snapshot& now_;
  const Frames& old_;
  SourceHistory& history_;
  std::unordered_multimap<std::string_view, Line> definitions_;
  std::map<FileId, FileMatch> files_;
  std::map<FunctionId, FunctionMatch> functions_;
  /// By the baseline's functions: the last of their lines with samples.
  std::map<FunctionId, uint32_t> lastSampled_;
  std::map<FileId, LineShapes> oldShapes_, shapes_;
  std::set<std::string_view> doubtful_;
};

}  // namespace heatline
