#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "resolver/heat/frames.h"
#include "resolver/heat/stack_tree.h"

namespace heatline {

/// The outcome of looking for an object's binary.
struct ObjectFindings {
  /// The problems that concern the whole object.
  std::vector<Problem> problems;
  /// The problems that concern only some of its locations, by their reason or caveat.
  std::map<Reason, Problem> partProblems;
  bool isSystem = false;
  /// Each file tried, and what came of it.
  std::vector<std::string> log;
  /// How its first address became an ELF address, as an example.
  std::vector<std::string> arithmetic;
};

struct MappedBinaries;

/// A profile with its locations resolved. It does not change, and is shared by pointer.
struct SymbolizedProfile {
  std::vector<std::filesystem::path> paths;
  Profile profile;
  Frames frames;
  StackTree tree;
  Table<ObjectId, ObjectFindings> objects;
  /// Why each of SearchPaths::binaries that serves no object does not.
  std::map<std::filesystem::path, Problem> unusedBinaries;
  /// Keeps the binaries open. Only the Resolver looks inside.
  std::shared_ptr<const MappedBinaries> mappedBinaries;
};

}  // namespace heatline
