#pragma once

#include <functional>
#include <set>

#include "resolver/search/debuginfod.h"
#include "resolver/search/finder.h"
#include "resolver/search/places.h"

/// The implementation of Finder.
namespace heatline::finding {

using Kind = WantedBinary::Kind;

/// Returns the reason to refuse an image, or an empty string to accept it.
using Check = std::function<std::string(const ElfImage&)>;

Check ofBuild(const BuildId& id);

/// The reasons why candidates were refused, kept for the message if the search fails.
struct Obstacles {
  std::filesystem::path otherBuild, otherLayout, cutShortDebugFile;
  std::string changed, unreadable;
};

/// The state that the stages of one search share. It tries each file once and logs the outcome.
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

  /// These three functions return null unless an image passes the check.
  ImagePointer consider(const ImagePointer& image, const std::string& label, const Check& check);
  ImagePointer firstOf(const places::Paths& candidates, const Check& check);
  ImagePointer firstHeld(const BuildId& id, const Check& check);

  /// These functions let files be tried again for another purpose. forgetTried says if the file was tried.
  bool forgetTried(const std::filesystem::path& path) { return tried_.erase(path) > 0; }
  void forgetAllTried() { tried_.clear(); }

  /// Where the recorded machine had the binary.
  places::Paths usualPlaces() const;
  /// Downloads the file from debuginfod, if downloads are allowed and none has failed in this search.
  places::Paths downloaded(const BuildId& id, Artifact artifact);
  /// Computes FoundBinary::isSystem from what is known so far.
  bool isSystem() const;

private:
  const Job& job_;
  std::set<std::filesystem::path> tried_;
  bool downloadFailed_ = false;
};

/// Refuses an image whose code cannot be what the wanted mapping held.
std::string refuseOtherLayout(Search& search, const ElfImage& image);

}  // namespace heatline::finding
