#pragma once

#include "resolver/heat/frames.h"

namespace heatline {

/// Which source files of two runs are one file. The runs may have been built in two checkouts.
struct FilePairs {
  FilePairs(const Frames& before, const Frames& after);

  /// For each of the baseline's files: the same one in the profile, or none if that has no frame in it.
  Table<FileId, FileId> partners;
  /// By the index of the baseline's files: whether it is the user's own, in this checkout or the other.
  std::vector<bool> own;
};

/// For each function: the file of its definition or else of one of its lines, or none.
Table<FunctionId, FileId> filesOfFunctions(const Frames& frames);

/// Whether the two were compiled from one text, as their checksums or build ids show.
bool areOneBuild(const SourceFile& one, const SourceFile& other);

std::string_view baseNameOf(std::string_view path);

}  // namespace heatline
