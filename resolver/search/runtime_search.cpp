#include "resolver/search/runtime_search.h"

#include <fmt/core.h>

#include "resolver/search/running_kernel.h"

namespace heatline::finding {
namespace {

bool standsInByName(const WantedBinary& wanted, const ElfImage& image, const std::filesystem::path& given) {
  if (wanted.kind == Kind::Kernel) return image.isKernel();
  if (wanted.kind == Kind::Module) return places::moduleName(given) == places::moduleName(wanted.path);
  return given.filename() == std::filesystem::path(wanted.path).filename();
}

Check withCodeOfBuild(Search& search) {
  return [&search](const ElfImage& image) -> std::string {
    if (std::string refusal = ofBuild(search.wanted.buildId)(image); !refusal.empty()) return refusal;
    return image.hasCode() ? refuseOtherLayout(search, image) : "holds no code";
  };
}

/// Without a build id, only the architecture, timestamps and inode can show that this is the wrong file.
std::string refuseIfReplaced(Search& search, const ElfImage& image) {
  const WantedBinary& wanted = search.wanted;
  if (!image.mayRunOn(wanted.architecture)) return "is not for " + wanted.architecture;
  if (image.path() != realPath(wanted.path)) return refuseOtherLayout(search, image);
  if (wanted.isDisplaced)
    return search.obstacles.changed = "is not the file that had this path in the recording";
  if (!wanted.recorded) return refuseOtherLayout(search, image);
  if (image.identity().modified > *wanted.recorded)
    return search.obstacles.changed = "was written after the recording";
  if (wanted.inode != 0 && wanted.inode != image.identity().inode &&
      statusChangeTime(image.path()) > wanted.recorded)
    return search.obstacles.changed = "was replaced after the recording";
  return refuseOtherLayout(search, image);
}

/// Checks a file that has the wanted binary's name, and records why it is refused so that the user is told.
std::string refuseNamesake(Search& search, const ElfImage& image) {
  const BuildId& id = search.wanted.buildId;
  if (id.empty())
    return image.hasCode() || search.wanted.kind == Kind::Kernel ? refuseIfReplaced(search, image)
                                                                 : "holds no code";
  Obstacles& obstacles = search.obstacles;
  if (image.buildId().empty() && image.isCutShort()) return obstacles.unreadable = "it is cut short";
  if (!image.buildId().matches(id) && obstacles.otherBuild.empty()) obstacles.otherBuild = image.path();
  return withCodeOfBuild(search)(image);
}

ImagePointer runtimeAmongGiven(Search& search) {
  const BuildId& id = search.wanted.buildId;
  for (const std::filesystem::path& given : search.paths.binaries) {
    const Check standsIn = [&](const ElfImage& image) -> std::string {
      const bool isNamesake = standsInByName(search.wanted, image, given);
      if (!isNamesake && id.empty()) return "has another name";
      std::string refusal = id.empty()   ? refuseOtherLayout(search, image)
                            : isNamesake ? refuseNamesake(search, image)
                                         : withCodeOfBuild(search)(image);
      if (isNamesake || image.buildId().matches(id)) search.found.refusals[given] = refusal;
      return refusal;
    };
    if (ImagePointer image = search.firstOf({given}, standsIn)) return image;
  }
  return nullptr;
}

ImagePointer runtimeByName(Search& search) {
  const WantedBinary& wanted = search.wanted;
  const Check check = [&](const ElfImage& image) { return refuseNamesake(search, image); };
  if (ImagePointer image = search.firstOf(search.usualPlaces(), check)) return image;
  if (wanted.kind == Kind::Vdso &&
      (!wanted.buildId.empty() || isRunningKernel(wanted.buildId, wanted.release)))
    if (const ImagePointer vdso = runningVdso()) return search.consider(vdso, "this machine's vdso", check);
  return nullptr;
}

ImagePointer runtimeByBuildId(Search& search) {
  const BuildId& id = search.wanted.buildId;
  const Kind kind = search.wanted.kind;
  const Check check = withCodeOfBuild(search);
  ImagePointer image = search.firstHeld(id, check);
  if (!image)
    image = search.firstOf(places::inPerfCache(id, kind == Kind::Vdso ? "vdso" : "elf", search.paths), check);
  if (!image) image = search.firstOf(places::inBuildIdTrees(id, "", search.paths), check);
  if (!image) image = search.firstOf({debuginfodCachePath(id, Artifact::Executable)}, check);
  if (!image && kind == Kind::Kernel) image = search.firstOf(places::inRoots("vmlinux", search.paths), check);
  if (!image && kind != Kind::Kernel && kind != Kind::Vdso)
    image = search.firstOf(search.workspace.ofBuild(id), check);
  if (!image && kind == Kind::Program)
    image = search.firstOf(search.downloaded(id, Artifact::Executable), check);
  return image;
}

Problem unverified(const WantedBinary& wanted, const ElfImage& image) {
  const bool inodeFits = wanted.inode == 0 || wanted.inode == image.identity().inode;
  return {
      Reason::UnverifiedBinary,
      fmt::format("The recording has no build id for {}, so nothing proves that this is the file that ran{}.",
                  wanted.path, inodeFits ? "" : ", and its inode is another"),
      !image.buildId().empty() ? "`heatline record` stores build ids."
      : image.section(".gopclntab") != nullptr
          ? "Build with Go 1.24 or later, or give the build an id with -ldflags=-B."
          : "Link with -Wl,--build-id.",
      std::nullopt,
      // The file has the recorded inode, and has not been written since.
      wanted.inode != 0 && inodeFits && wanted.recorded && image.identity().modified <= *wanted.recorded
          ? Severity::Note
          : Severity::Warning};
}

}  // namespace

void findRuntime(Search& search) {
  const WantedBinary& wanted = search.wanted;
  ImagePointer& runtime = search.found.runtime = runtimeAmongGiven(search);
  search.isGiven = runtime != nullptr;
  if (!runtime) runtime = runtimeByName(search);
  if (!runtime && !wanted.buildId.empty()) runtime = runtimeByBuildId(search);
  if (runtime && wanted.buildId.empty() && wanted.kind != Kind::Vdso)
    search.found.problems.push_back(unverified(wanted, *runtime));
}

void findDebugOnlyModule(Search& search) {
  FoundBinary& found = search.found;
  found.debug = search.firstOf(places::ofDebugCopy(search.wanted.path, search.paths),
                               [](const ElfImage&) { return ""; });
  if (found.debug) found.problems.push_back(unverified(search.wanted, *found.debug));
}

Problem whyNotFound(const WantedBinary& wanted, const Obstacles& obstacles) {
  const std::string& path = wanted.path;
  const std::string nameIt = "name the recorded build with --binary (the binaries setting)";
  if (wanted.kind == Kind::Kernel && obstacles.otherBuild.empty() && wanted.release.empty())
    return {Reason::NoKernelImage, "The recording does not say which kernel it is of.",
            "Name its vmlinux with --binary (the binaries setting)."};
  if (wanted.kind == Kind::Kernel && obstacles.otherBuild.empty())
    return {Reason::NoKernelImage, fmt::format("No vmlinux was found for the kernel {}.", wanted.release),
            fmt::format("Install its debug package (Debian: linux-image-{}-dbg), or {}.", wanted.release,
                        nameIt)};
  if (!obstacles.otherBuild.empty() && wanted.kind != Kind::Vdso)
    return {Reason::BuildIdMismatch,
            fmt::format("{} is not the build that was recorded ({}).", obstacles.otherBuild.string(),
                        wanted.buildId.hex()),
            fmt::format("Record again, or {}.", nameIt)};
  if (!obstacles.otherLayout.empty())
    return {
        Reason::BinaryChanged,
        fmt::format("The code of {} is not laid out like that which ran.", obstacles.otherLayout.string()),
        fmt::format("Record again, or {}.", nameIt)};
  if (!obstacles.changed.empty())
    return {Reason::BinaryChanged,
            fmt::format("{} {}, which has no build id for it.", path, obstacles.changed),
            fmt::format("Record again, or {}.", nameIt)};
  if (!obstacles.unreadable.empty())
    return {Reason::BadBinary, fmt::format("{} cannot be used: {}.", path, obstacles.unreadable),
            fmt::format("Restore it, or {}.", nameIt)};
  return {
      Reason::BinaryMissing, fmt::format("{} is not on this machine.", path),
      fmt::format("Name it with --binary or --sysroot (the binaries and sysroot settings){}.",
                  wanted.buildId.empty() ? "" : ", or unpack the output of `perf archive` into ~/.debug")};
}

}  // namespace heatline::finding
