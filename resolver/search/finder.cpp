#include "resolver/search/finder.h"

#include <algorithm>

#include "resolver/search/debug_search.h"
#include "resolver/search/runtime_search.h"
#include "resolver/support/error.h"

namespace heatline {
namespace {

/// Completes a search whose runtime image has been found, by finding the debug and dwz files.
FoundBinary withDebugFiles(finding::Search& search, const SearchPaths& paths) {
  FoundBinary& found = search.found;
  found.indexFolder = paths.indexFolder;
  found.isSystem = search.isSystem();
  if (!found.debug) found.debug = found.runtime;
  if (!found.debug->hasDwarf()) finding::findDebug(search);
  finding::findAlt(search);
  return std::move(found);
}

}  // namespace

Finder::Finder(SearchPaths search, ImageCache& images, Job job)
    : search_(std::move(search)),
      images_(images),
      job_(std::move(job)),
      workspace_(search_.workspace, job_.stop) {}

FoundBinary Finder::find(const WantedBinary& wanted) const {
  finding::Search search(wanted, search_, images_, workspace_, job_);
  FoundBinary& found = search.found;
  finding::findRuntime(search);
  if (!found.runtime) {
    if (!wanted.buildId.empty())
      finding::findDebugByBuildId(search, wanted.buildId);
    else if (wanted.kind == WantedBinary::Kind::Module)
      finding::findDebugOnlyModule(search);
    found.runtime = found.debug;
  }
  if (found.runtime) return withDebugFiles(search, search_);
  found.problems.insert(found.problems.begin(), finding::whyNotFound(wanted, search.obstacles));
  found.isSystem = search.isSystem();
  return std::move(found);
}

std::vector<std::filesystem::path> Finder::workspaceBinaries() const {
  std::vector<std::pair<FileTime, std::filesystem::path>> dated;
  for (const std::filesystem::path& path : workspace_.all())
    if (const auto identity = identityOf(path);
        identity && path.native().find("/CMakeFiles/") == std::string::npos)
      dated.emplace_back(identity->modified, path);
  std::ranges::sort(dated, std::greater());
  std::vector<std::filesystem::path> paths;
  paths.reserve(dated.size());
  for (auto& [time, path] : dated) paths.push_back(std::move(path));
  return paths;
}

FoundBinary Finder::open(const std::filesystem::path& path) const {
  ImagePointer image;
  try {
    image = images_.open(path);
  } catch (const Error& error) {
    throw Error("cannot use {} as a binary: {}", path.string(), error.what());
  }
  using enum WantedBinary::Kind;
  const auto kind = image->isKernel() ? Kernel : image->isRelocatable() ? Module : Program;
  const WantedBinary wanted{kind, image->path(), image->buildId()};
  finding::Search search(wanted, search_, images_, workspace_, job_);
  search.found.runtime = std::move(image);
  return withDebugFiles(search, search_);
}

}  // namespace heatline
