#pragma once

#include <functional>
#include <set>

#include "resolver/search/debuginfod.h"
#include "resolver/search/finder.h"
#include "resolver/search/places.h"

/// The inside of Finder.
namespace heatline::finding {

using Kind = WantedBinary::Kind;

/// Gives the reason to refuse an image, or nothing.
using Check = std::function<std::string(const ElfImage&)>;

Check ofBuild(const BuildId& id);

/// What stood in the way of a search, for its message.
struct Obstacles {
  std::filesystem::path otherBuild, cutShortDebugFile;
  std::string changed, unreadable;
};

/// What the stages of one search share. It tries each file once, and logs what came of it.
class Search {
public:
  Search(const WantedBinary& wanted, const SearchPaths& paths, ImageCache& images,
         const WorkspaceBinaries& workspace, const Job& job)
      : wanted(wanted), paths(paths), images(images), workspace(workspace), job_(job) {}

  const WantedBinary& wanted;
  const SearchPaths& paths;
  ImageCache& images;
  const WorkspaceBinaries& workspace;
  FoundBinary found;
  Obstacles obstacles;
  /// Whether the runtime image is one of `paths.binaries`.
  bool isGiven = false;

  /// These give null unless an image passes the check.
  ImagePointer consider(const ImagePointer& image, const std::string& label, const Check& check);
  ImagePointer firstOf(const places::Paths& candidates, const Check& check);
  ImagePointer firstHeld(const BuildId& id, const Check& check);

  /// These let files be tried again, for another purpose. The first says whether the file had been tried.
  bool forgetTried(const std::filesystem::path& path) { return tried_.erase(path) > 0; }
  void forgetAllTried() { tried_.clear(); }

  /// Where the recorded machine had the binary.
  places::Paths usualPlaces() const;
  /// Asks debuginfod, if that is allowed and has not failed yet.
  places::Paths downloaded(const BuildId& id, Artifact artifact);
  /// FoundBinary::isSystem, by what is known so far.
  bool isSystem() const;

private:
  const Job& job_;
  std::set<std::filesystem::path> tried_;
  bool downloadFailed_ = false;
};

}  // namespace heatline::finding
