#include "resolver/elf/finder.h"

#include <libdeflate.h>

#include <algorithm>
#include <functional>
#include <set>

#include "resolver/core/error.h"
#include "resolver/elf/debuginfod.h"
#include "resolver/elf/places.h"
#include "resolver/elf/running_kernel.h"

namespace heatline {
namespace {

bool startsLikeElf(const std::filesystem::path& path) try {
  char magic[4];
  return read(openRegularFile(path).get(), magic, 4) == 4 && std::string_view(magic, 4) == "\177ELF";
} catch (const Error&) {
  return false;
}

bool mayBeBinary(const std::filesystem::path& path) {
  const std::string ending = path.extension();
  if (ending == ".so" || ending == ".debug" || ending == ".ko" ||
      path.filename().native().find(".so.") != ending.npos)
    return true;
  return access(path.c_str(), X_OK) == 0;
}

}  // namespace

/// One search, through its three stages: the runtime image, the debug image and the dwz file.
class Finder::Search {
public:
  Search(const Finder& finder, WantedBinary wanted)
      : finder_(finder), paths_(finder.search_), wanted_(std::move(wanted)) {}

  FoundBinary run() && {
    findRuntime();
    if (!found_.runtime && !wanted_.buildId.empty()) findDebugByBuildId(wanted_.buildId);
    if (!found_.runtime && wanted_.kind == Kind::Module) findDebugOnlyModule();
    if (!found_.runtime) found_.runtime = found_.debug;
    if (found_.runtime) return std::move(*this).complete(found_.runtime);
    found_.problems.insert(found_.problems.begin(), whyNotFound());
    found_.isSystem = isSystem();
    return std::move(found_);
  }

  FoundBinary complete(ImagePointer runtime) && {
    found_.runtime = std::move(runtime);
    found_.isSystem = isSystem();
    if (!found_.debug) found_.debug = found_.runtime;
    if (!found_.debug->hasDwarf()) findDebug();
    if (!found_.debug->hasDwarf() && !cutShort_.empty())
      found_.problems.push_back({Reason::BadBinary, fmt::format("{} is cut short.", cutShort_.string()),
                                 "Copy or install it again."});
    findAlt();
    return std::move(found_);
  }

private:
  using Kind = WantedBinary::Kind;
  /// Gives the reason to refuse an image, or nothing.
  using Check = std::function<std::string(const ElfImage&)>;

  ImagePointer consider(const ImagePointer& image, const std::string& label, const Check& check) {
    const std::string refusal = check(*image);
    found_.log.push_back(fmt::format("{}: {}", label, refusal.empty() ? "taken" : refusal));
    return refusal.empty() ? image : nullptr;
  }

  ImagePointer firstOf(const places::Paths& paths, const Check& check) {
    for (const std::filesystem::path& path : paths) {
      if (path.empty() || !tried_.insert(path).second) continue;
      try {
        if (ImagePointer image = consider(finder_.images_.open(path), path, check)) return image;
      } catch (const Error& error) {
        found_.log.push_back(fmt::format("{}: {}", path.string(), error.what()));
        if (identityOf(path) && path == wanted_.path) unreadable_ = error.what();
      }
    }
    return nullptr;
  }

  ImagePointer firstHeld(const BuildId& id, const Check& check) {
    for (const ImagePointer& image : finder_.images_.held(id))
      if (consider(image, image->path().string() + ", still open from before", check)) return image;
    return nullptr;
  }

  places::Paths inWorkspace(const BuildId& id) const {
    const auto& ids = finder_.workspaceIds_.get([&] {
      std::vector<std::pair<BuildId, std::filesystem::path>> all;
      for (const std::filesystem::path& path : finder_.workspaceBinaries()) {
        try {
          all.emplace_back(ElfImage::open(path)->buildId(), path);
        } catch (const Error&) {
          all.emplace_back(BuildId(), path);
        }
      }
      return all;
    });
    places::Paths paths;
    for (const auto& [other, path] : ids)
      if (other.matches(id)) paths.push_back(path);
    return paths;
  }

  places::Paths downloaded(const BuildId& id, Artifact artifact) {
    if (!paths_.download || downloadFailed_) return {};
    const std::string name = std::filesystem::path(wanted_.path).filename();
    try {
      const std::filesystem::path path = downloadFromDebuginfod(id, artifact, name, finder_.job_);
      if (path.empty()) found_.log.push_back(fmt::format("debuginfod: no server has {}", id.hex()));
      tried_.erase(path);
      return {path};
    } catch (const Error& error) {
      downloadFailed_ = true;
      found_.log.push_back(fmt::format("debuginfod: {}", error.what()));
      found_.problems.push_back({Reason::DownloadFailed,
                                 fmt::format("Asking debuginfod for {} failed: {}.", name, error.what()),
                                 "Check DEBUGINFOD_URLS and the network."});
      return {};
    }
  }

  static std::string refuseOtherBuild(const ElfImage& image, const BuildId& id) {
    if (image.buildId().matches(id)) return "";
    return fmt::format("its build id is {}, not {}",
                       image.buildId().empty() ? "missing" : image.buildId().hex(), id.hex());
  }

  bool standsInByName(const ElfImage& image, const std::filesystem::path& given) const {
    if (wanted_.kind == Kind::Kernel) return image.isKernel();
    if (wanted_.kind == Kind::Module) return places::moduleName(given) == places::moduleName(wanted_.path);
    return given.filename() == std::filesystem::path(wanted_.path).filename();
  }

  /// Without a build id, only the processor, times and the inode can tell that a file is another.
  std::string refuseIfReplaced(const ElfImage& image) {
    if (!image.mayRunOn(wanted_.architecture)) return "is not for " + wanted_.architecture;
    if (!wanted_.recorded || image.path() != realPath(wanted_.path)) return "";
    if (image.identity().modified > *wanted_.recorded) return changed_ = "was written after the recording";
    if (wanted_.inode != 0 && wanted_.inode != image.identity().inode &&
        statusChangeTime(image.path()) > wanted_.recorded)
      return changed_ = "was replaced after the recording";
    return "";
  }

  void findRuntime() {
    const BuildId& id = wanted_.buildId;
    const Check ofThisBuild = [&](const ElfImage& image) {
      const std::string refusal = refuseOtherBuild(image, id);
      return refusal.empty() && !image.hasCode() ? "holds no code" : refusal;
    };
    const Check atItsPath = [&](const ElfImage& image) -> std::string {
      if (id.empty())
        return image.hasCode() || wanted_.kind == Kind::Kernel ? refuseIfReplaced(image) : "holds no code";
      if (image.buildId().empty() && image.isCutShort()) return unreadable_ = "it is cut short";
      if (!image.buildId().matches(id) && otherBuild_.empty()) otherBuild_ = image.path();
      return ofThisBuild(image);
    };

    ImagePointer& runtime = found_.runtime;
    for (const std::filesystem::path& given : paths_.binaries) {
      runtime = firstOf({given}, [&](const ElfImage& image) {
        if (!standsInByName(image, given)) return id.empty() ? "has another name" : ofThisBuild(image);
        return id.empty() ? "" : atItsPath(image);
      });
      given_ = runtime != nullptr;
      if (given_) break;
    }
    if (!runtime) runtime = firstOf(usualPlaces(), atItsPath);
    if (!runtime && wanted_.kind == Kind::Vdso && (!id.empty() || isRunningKernel(id, wanted_.release)))
      if (const ImagePointer vdso = runningVdso()) runtime = consider(vdso, "this machine's vdso", atItsPath);
    if (runtime && id.empty() && wanted_.kind != Kind::Vdso) found_.problems.push_back(unverified());
    if (runtime || id.empty()) return;

    runtime = firstHeld(id, ofThisBuild);
    if (!runtime)
      runtime =
          firstOf(places::inPerfCache(id, wanted_.kind == Kind::Vdso ? "vdso" : "elf", paths_), ofThisBuild);
    if (!runtime) runtime = firstOf(places::inBuildIdTrees(id, "", paths_), ofThisBuild);
    if (!runtime) runtime = firstOf({debuginfodCachePath(id, Artifact::Executable)}, ofThisBuild);
    if (!runtime && wanted_.kind == Kind::Kernel) runtime = firstOf(besideRoots("vmlinux"), ofThisBuild);
    if (!runtime && wanted_.kind != Kind::Kernel && wanted_.kind != Kind::Vdso)
      runtime = firstOf(inWorkspace(id), ofThisBuild);
    if (!runtime && wanted_.kind == Kind::Program)
      runtime = firstOf(downloaded(id, Artifact::Executable), ofThisBuild);
  }

  places::Paths besideRoots(const char* name) const {
    places::Paths paths;
    for (const std::filesystem::path& root : paths_.workspace) paths.push_back(root / name);
    return paths;
  }

  places::Paths usualPlaces() const {
    if (wanted_.kind == Kind::Kernel) return places::ofVmlinux(wanted_.release, paths_);
    if (wanted_.kind == Kind::Module) return places::ofModule(wanted_.path, wanted_.release, paths_);
    return wanted_.path.starts_with('/') ? places::rooted(wanted_.path, paths_) : places::Paths();
  }

  /// A module needs no segments, so its debug copy serves alone.
  void findDebugOnlyModule() {
    if (!wanted_.buildId.empty()) return;
    found_.debug = firstOf(places::ofDebugCopy(wanted_.path, paths_), [](const ElfImage&) { return ""; });
    if (found_.debug) found_.problems.push_back(unverified());
  }

  /// Refuses an image without DWARF, but keeps it if it has the only symbol table so far.
  bool takeDebug(const places::Paths& paths, const Check& belongs) {
    const ImagePointer image = firstOf(paths, [&](const ElfImage& candidate) -> std::string {
      if (std::string refusal = belongs(candidate); !refusal.empty() || candidate.hasDwarf()) return refusal;
      if (candidate.isCutShort()) {
        cutShort_ = candidate.path();
        return "is cut short";
      }
      if (!candidate.hasSymbolTable() || (found_.debug && found_.debug->hasSymbolTable()))
        return "has no DWARF";
      found_.debug = finder_.images_.open(candidate.path());
      return "has no DWARF; taken for its symbols";
    });
    if (image) found_.debug = image;
    return image != nullptr;
  }

  bool findDebugByBuildId(const BuildId& id) {
    tried_.clear();
    const Check ofThisBuild = [&](const ElfImage& image) { return refuseOtherBuild(image, id); };
    if (takeDebug(paths_.binaries, ofThisBuild) ||
        takeDebug(places::inBuildIdTrees(id, ".debug", paths_), ofThisBuild) ||
        (found_.runtime && findDebugByLink()) ||
        takeDebug(places::ofDebugCopy(wanted_.path, paths_), ofThisBuild) ||
        (wanted_.kind == Kind::Kernel && takeDebug(usualPlaces(), ofThisBuild)))
      return true;
    if (const ImagePointer held =
            firstHeld(id, [](const ElfImage& image) { return image.hasDwarf() ? "" : "has no DWARF"; }))
      return (found_.debug = held) != nullptr;
    return takeDebug(places::inPerfCache(id, "debug", paths_), ofThisBuild) ||
           takeDebug(places::inPerfCache(id, "elf", paths_), ofThisBuild) ||
           takeDebug({debuginfodCachePath(id, Artifact::DebugInfo)}, ofThisBuild) ||
           (!isSystem() && takeDebug(inWorkspace(id), ofThisBuild)) ||
           takeDebug(downloaded(id, Artifact::DebugInfo), ofThisBuild);
  }

  bool findDebugByLink() {
    const ElfImage& runtime = *found_.runtime;
    const Section* link = runtime.section(".gnu_debuglink");
    if (link == nullptr) return false;
    const std::string name(link->bytes.substr(0, link->bytes.find('\0')));
    const auto checksum = runtime.numberAt(link->bytes, name.size() / 4 * 4 + 4, 4);
    const Check linked = [&](const ElfImage& image) -> std::string {
      // dwz and recompression change the checksum and keep the build id.
      if (!runtime.buildId().empty() && !image.buildId().empty())
        return refuseOtherBuild(image, runtime.buildId());
      return libdeflate_crc32(0, image.bytes().data(), image.bytes().size()) == checksum
                 ? ""
                 : "its checksum is not the one in .gnu_debuglink";
    };
    for (const std::filesystem::path& given : paths_.binaries)
      if (given.filename() == name && tried_.erase(given) > 0 && takeDebug({given}, linked)) return true;
    return takeDebug(places::ofDebugLink(runtime.path(), name, paths_), linked) ||
           (wanted_.path.starts_with('/') &&
            takeDebug(places::ofDebugLink(wanted_.path, name, paths_), linked));
  }

  void findDebug() {
    const BuildId& id = found_.runtime->buildId();
    if (id.empty())
      findDebugByLink();
    else
      findDebugByBuildId(id);
  }

  void findAlt() {
    const ElfImage& debug = *found_.debug;
    const Section* link = debug.section(".gnu_debugaltlink");
    if (link == nullptr || !debug.hasDwarf()) return;
    const std::filesystem::path name = link->bytes.substr(0, link->bytes.find('\0'));
    const BuildId id =
        BuildId::fromBytes(link->bytes.substr(std::min(link->bytes.size(), name.native().size() + 1)));
    const Check ofThisBuild = [&](const ElfImage& image) { return refuseOtherBuild(image, id); };

    places::Paths paths = name.is_absolute() ? places::rooted(name, paths_) : places::Paths();
    for (const auto& folder : {debug.path().parent_path(), std::filesystem::path(wanted_.path).parent_path()})
      paths.insert(paths.end(), {folder / name, folder / name.filename()});
    for (const std::filesystem::path& folder : paths_.debugDirs) paths.push_back(folder / name.filename());
    tried_.clear();
    ImagePointer& alt = found_.alt = firstOf(paths, ofThisBuild);
    if (!alt) alt = firstOf(places::inBuildIdTrees(id, ".debug", paths_), ofThisBuild);
    if (!alt) alt = firstHeld(id, ofThisBuild);
    if (!alt) alt = firstOf({debuginfodCachePath(id, Artifact::DebugInfo)}, ofThisBuild);
    if (!alt) alt = firstOf(downloaded(id, Artifact::DebugInfo), ofThisBuild);
    if (!alt)
      found_.problems.push_back(
          {Reason::AltFileMissing,
           fmt::format("The debug information of {} continues in the dwz file {}, which is missing or of "
                       "another build, so some names are unknown.",
                       wanted_.path, name.string()),
           "Put that file in a folder named with --debug-dir (the debugDirs setting)."});
  }

  bool isSystem() const {
    const auto holdsIt = [&](const std::filesystem::path& root) {
      return found_.runtime && root != root.root_path() && isWithin(found_.runtime->path(), root) &&
             !isWithin(found_.runtime->path(), paths_.sysroot);
    };
    if (wanted_.kind == Kind::Program && (given_ || std::ranges::any_of(paths_.workspace, holdsIt)))
      return false;
    return wanted_.kind == Kind::Kernel || wanted_.kind == Kind::Vdso || wanted_.path.starts_with('[') ||
           places::isSystemPath(wanted_.path);
  }

  Problem unverified() const {
    const bool sameInode =
        wanted_.inode == (found_.runtime ? found_.runtime : found_.debug)->identity().inode;
    return {Reason::UnverifiedBinary,
            fmt::format(
                "The recording has no build id for {}, so nothing proves that this is the file that ran{}.",
                wanted_.path, wanted_.inode == 0 || sameInode ? "" : ", and its inode is another"),
            "Link with -Wl,--build-id and record with --buildid-mmap."};
  }

  Problem whyNotFound() const {
    const std::string& path = wanted_.path;
    const std::string nameIt = "name the recorded build with --binary (the binaries setting)";
    if (wanted_.kind == Kind::Kernel && otherBuild_.empty() && wanted_.release.empty())
      return {Reason::NoKernelImage, "The recording does not say which kernel it is of.",
              "Name its vmlinux with --binary (the binaries setting)."};
    if (wanted_.kind == Kind::Kernel && otherBuild_.empty())
      return {Reason::NoKernelImage, fmt::format("No vmlinux was found for the kernel {}.", wanted_.release),
              fmt::format("Install its debug package (Debian: linux-image-{}-dbg), or {}.", wanted_.release,
                          nameIt)};
    if (!otherBuild_.empty() && wanted_.kind != Kind::Vdso)
      return {Reason::BuildIdMismatch,
              fmt::format("{} is not the build that was recorded ({}).", otherBuild_.string(),
                          wanted_.buildId.hex()),
              fmt::format("Record again, or {}.", nameIt)};
    if (!changed_.empty())
      return {Reason::BinaryChanged, fmt::format("{} {}, which has no build id for it.", path, changed_),
              fmt::format("Record again, or {}.", nameIt)};
    if (!unreadable_.empty())
      return {Reason::BadBinary, fmt::format("{} cannot be used: {}.", path, unreadable_),
              fmt::format("Restore it, or {}.", nameIt)};
    return {Reason::BinaryMissing, fmt::format("{} is not on this machine.", path),
            "Name it with --binary or --sysroot (the binaries and sysroot settings), or unpack the output of "
            "`perf archive` into ~/.debug."};
  }

  const Finder& finder_;
  const SearchPaths& paths_;
  WantedBinary wanted_;
  FoundBinary found_;
  std::set<std::filesystem::path> tried_;
  bool given_ = false, downloadFailed_ = false;
  // What stood in the way, for the message.
  std::filesystem::path otherBuild_, cutShort_;
  std::string changed_, unreadable_;
};

Finder::Finder(SearchPaths search, ImageCache& images, Job job)
    : search_(std::move(search)), images_(images), job_(std::move(job)) {}

FoundBinary Finder::find(const WantedBinary& wanted) const { return Search(*this, wanted).run(); }

FoundBinary Finder::open(const std::filesystem::path& path) const {
  ImagePointer image;
  try {
    image = images_.open(path);
  } catch (const Error& error) {
    throw Error("cannot use {} as a binary: {}", path.string(), error.what());
  }
  using enum WantedBinary::Kind;
  const auto kind = image->isKernel() ? Kernel : image->isRelocatable() ? Module : Program;
  return Search(*this, {kind, image->path(), image->buildId()}).complete(image);
}

const std::vector<std::filesystem::path>& Finder::workspaceBinaries() const {
  return workspaceBinaries_.get([&] {
    std::vector<std::filesystem::path> files = filesUnder(search_.workspace, job_.stop);
    std::erase_if(files, [](const auto& path) { return !mayBeBinary(path) || !startsLikeElf(path); });
    return files;
  });
}

}  // namespace heatline
