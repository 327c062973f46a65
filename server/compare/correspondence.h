#pragma once

#include <map>

#include "resolver/heat/symbolized_profile.h"
#include "server/compare/file_pairs.h"
#include "server/sources/line_map.h"

namespace heatline {

/// Pairs the functions and lines of a baseline with those of a profile. "Old" ids are the baseline's, and
/// "new" ones the profile's. A doubtful pair is marked unknown, and never guessed from line numbers.
class Correspondence {
public:
  /// What has become of an old line.
  struct Counterpart {
    enum class Kind : uint8_t { Paired, Removed, Unknown };
    Kind kind = Kind::Unknown;
    /// The place of a paired line. The file is the baseline's if the profile has no frame in it.
    const SourceFile* file = nullptr;
    Line line{};
    /// None if the profile has no frame on the line.
    LineId id = noId<LineId>;
  };

  /// Both profiles must outlive the correspondence.
  Correspondence(const SymbolizedProfile& before, const SymbolizedProfile& after);

  const FilePairs& files() const { return files_; }
  const Counterpart& counterpartOf(LineId old) const { return lines_[old]; }
  /// For each old function the new one, and for each new one the old; or none.
  const Table<FunctionId, FunctionId>& newFunctions() const { return newFunctions_; }
  const Table<FunctionId, FunctionId>& oldFunctions() const { return oldFunctions_; }

  /// Whether the cost on the other side can be told. Where it can, having no counterpart means a cost of
  /// zero.
  bool knowsOld(FunctionId old) const { return !unknownOld_[indexOf(old)]; }
  bool knowsNew(FunctionId now) const { return !unknownNew_[indexOf(now)]; }
  bool knowsNew(LineId now) const { return !unknownNewLines_[indexOf(now)]; }

  /// Whether some of the function's lines cannot be paired, so that only its whole cost can be compared.
  bool isComparedAsWhole(FunctionId now) const { return isWhole_[indexOf(now)]; }

  /// Both functions also return true for the user's own code if it is unknown whether that was edited.
  bool isEdited(FileId old) const { return editedFiles_[indexOf(old)]; }
  bool isEdited(FunctionId old) const;

private:
  struct FileMatch {
    /// Null if the profile has no frame in it.
    const SourceFile* now = nullptr;
    bool isOneBuild = false;
    /// Null unless both texts are known.
    const SourceText *oldText = nullptr, *newText = nullptr;
    LineMap lines;
  };

  void matchFiles();
  bool findsEditIn(FileId old) const;
  Counterpart matchLine(const Line& old) const;
  void matchFunctions();
  template <class OldKey, class NewKey>
  void pairFunctionsBy(OldKey oldKeyOf, NewKey newKeyOf);
  bool hasLeftItsFile(FunctionId old) const;
  void findUnknownFunctions();
  void findUnknownLines();

  const SymbolizedProfile &before_, &after_;
  const Frames &old_, &new_;
  FilePairs files_;
  Table<FunctionId, FileId> oldFiles_, newFiles_;
  Table<FileId, FileMatch> matches_;
  /// The new lines by file and place, and by file and compiled number.
  std::map<std::pair<FileId, uint32_t>, LineId> byPlace_, byNumber_;
  Table<LineId, Counterpart> lines_;
  Table<FunctionId, FunctionId> newFunctions_, oldFunctions_;
  std::vector<bool> editedFiles_, unknownOld_, unknownNew_, unknownNewLines_, isWhole_;
};

}  // namespace heatline
