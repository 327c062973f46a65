#include "resolver/search/search.h"

#include <algorithm>

#include "resolver/support/error.h"

namespace heatline::finding {

Check ofBuild(const BuildId& id) {
  return [id](const ElfImage& image) -> std::string {
    if (image.buildId().matches(id)) return "";
    return fmt::format("its build id is {}, not {}",
                       image.buildId().empty() ? "missing" : image.buildId().hex(), id.hex());
  };
}

std::string refuseOtherLayout(Search& search, const ElfImage& image) {
  const std::optional<CodeMapping>& mapping = search.wanted.mapping;
  if (!mapping || image.segments().empty() || offsetShift(image, *mapping)) return "";
  if (search.obstacles.otherLayout.empty()) search.obstacles.otherLayout = image.path();
  return fmt::format("has no code segment like the {:#x} bytes that were mapped from offset {:#x}",
                     mapping->size, mapping->offset);
}

ImagePointer Search::consider(const ImagePointer& image, const std::string& label, const Check& check) {
  const std::string refusal = check(*image);
  found.log.push_back(fmt::format("{}: {}", label, refusal.empty() ? "taken" : refusal));
  return refusal.empty() ? image : nullptr;
}

ImagePointer Search::firstOf(const places::Paths& candidates, const Check& check) {
  for (const std::filesystem::path& path : candidates) {
    if (path.empty() || !tried_.insert(path).second) continue;
    try {
      if (ImagePointer image = consider(images.open(path), path, check)) return image;
    } catch (const Error& error) {
      // Some places are tried for the binary and again for its debug file.
      const std::string entry = fmt::format("{}: {}", path.string(), error.what());
      if (std::ranges::find(found.log, entry) == found.log.end()) found.log.push_back(entry);
      if (identityOf(path) && path == wanted.path) obstacles.unreadable = error.what();
    }
  }
  return nullptr;
}

ImagePointer Search::firstHeld(const BuildId& id, const Check& check) {
  for (const ImagePointer& image : images.held(id))
    if (consider(image, image->path().string() + ", still open from before", check)) return image;
  return nullptr;
}

places::Paths Search::usualPlaces() const {
  if (wanted.kind == Kind::Kernel) return places::ofVmlinux(wanted.release, paths);
  if (wanted.kind == Kind::Module) return places::ofModule(wanted.path, wanted.release, paths);
  return wanted.path.starts_with('/') ? places::rooted(wanted.path, paths) : places::Paths();
}

places::Paths Search::downloaded(const BuildId& id, Artifact artifact) {
  if (!paths.download || downloadFailed_) return {};
  const std::string name = std::filesystem::path(wanted.path).filename();
  try {
    const std::filesystem::path path = downloadFromDebuginfod(id, artifact, name, job_);
    if (path.empty()) found.log.push_back(fmt::format("debuginfod: no server has {}", id.hex()));
    forgetTried(path);
    return {path};
  } catch (const Error& error) {
    downloadFailed_ = true;
    found.log.push_back(fmt::format("debuginfod: {}", error.what()));
    found.problems.push_back({Reason::DownloadFailed,
                              fmt::format("Asking debuginfod for {} failed: {}.", name, error.what()),
                              "Check DEBUGINFOD_URLS and the network."});
    return {};
  }
}

bool Search::isSystem() const {
  const auto holdsIt = [&](const std::filesystem::path& root) {
    return found.runtime && root != root.root_path() && isWithin(found.runtime->path(), root) &&
           !isWithin(found.runtime->path(), paths.sysroot);
  };
  if (wanted.kind == Kind::Program && (isGiven || std::ranges::any_of(paths.workspace, holdsIt)))
    return false;
  return wanted.kind == Kind::Kernel || wanted.kind == Kind::Vdso || wanted.path.starts_with('[') ||
         places::isSystemPath(wanted.path);
}

}  // namespace heatline::finding
