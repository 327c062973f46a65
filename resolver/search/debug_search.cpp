#include "resolver/search/debug_search.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>

#include "resolver/support/words.h"

namespace heatline::finding {
namespace {

std::string refuseDebugOfOtherLayout(Search& search, const ElfImage& candidate) {
  FoundBinary& found = search.found;
  std::string difference = found.runtime ? layoutDifference(found.runtime, candidate.shared_from_this()) : "";
  if (!found.runtime && candidate.hasCode()) difference = refuseOtherLayout(search, candidate);
  for (const std::filesystem::path& given : search.paths.binaries)
    if (!difference.empty() && realPath(given) == candidate.path()) found.refusals[given] = difference;
  return difference;
}

/// Takes the first candidate with DWARF. One without DWARF is kept if it has the only symbol table so far.
bool takeDebug(Search& search, const places::Paths& candidates, const Check& belongs) {
  ImagePointer& debug = search.found.debug;
  const ImagePointer image = search.firstOf(candidates, [&](const ElfImage& candidate) -> std::string {
    std::string refusal = belongs(candidate);
    if (refusal.empty()) refusal = refuseDebugOfOtherLayout(search, candidate);
    if (!refusal.empty() || candidate.hasDwarf()) return refusal;
    if (candidate.isCutShort()) {
      search.obstacles.cutShortDebugFile = candidate.path();
      return "is cut short";
    }
    if (!candidate.hasSymbolTable() || (debug && debug->hasSymbolTable())) return "has no DWARF";
    debug = search.images.open(candidate.path());
    return "has no DWARF; taken for its symbols";
  });
  if (image) debug = image;
  return image != nullptr;
}

bool takeHeldDebug(Search& search, const BuildId& id) {
  const ImagePointer held = search.firstHeld(id, [&](const ElfImage& image) {
    return image.hasDwarf() ? refuseDebugOfOtherLayout(search, image) : "has no DWARF";
  });
  if (held) search.found.debug = held;
  return held != nullptr;
}

bool takeLinkedDebug(Search& search) {
  const ElfImage& runtime = *search.found.runtime;
  const Section* link = runtime.section(".gnu_debuglink");
  if (link == nullptr) return false;
  const std::string name(link->bytes.substr(0, link->bytes.find('\0')));
  const auto checksum = runtime.numberAt(link->bytes, name.size() / 4 * 4 + 4, 4);
  const Check linked = [&](const ElfImage& image) -> std::string {
    // dwz and recompression change the checksum and keep the build id.
    if (!runtime.buildId().empty() && !image.buildId().empty()) return ofBuild(runtime.buildId())(image);
    return libdeflate_crc32(0, image.bytes().data(), image.bytes().size()) == checksum
               ? ""
               : "its checksum is not the one in .gnu_debuglink";
  };
  for (const std::filesystem::path& given : search.paths.binaries)
    if (given.filename() == name && search.forgetTried(given) && takeDebug(search, {given}, linked))
      return true;
  const auto takeFor = [&](const std::filesystem::path& binary) {
    return takeDebug(search, places::ofDebugLink(binary, name, search.paths), linked);
  };
  return takeFor(runtime.path()) || (search.wanted.path.starts_with('/') && takeFor(search.wanted.path));
}

/// The file that dwz has moved shared DWARF to. In that file's own .debug_sup, the name is empty.
struct AltLink {
  std::filesystem::path name;
  BuildId id;
};

std::optional<AltLink> altLinkOf(const ElfImage& image) {
  const Section *gnu = image.section(".gnu_debugaltlink"), *standard = image.section(".debug_sup");
  if (gnu == nullptr && standard == nullptr) return std::nullopt;
  // DWARF 5 puts a version and a flag before the name, and a length before the id.
  std::string_view bytes =
      gnu != nullptr ? gnu->bytes : standard->bytes.substr(std::min<size_t>(3, standard->bytes.size()));
  const std::string_view name = text::takeUntil(bytes, '\0');
  if (gnu == nullptr && !bytes.empty()) bytes.remove_prefix(1);
  return AltLink{name, BuildId::fromBytes(bytes)};
}

places::Paths placesOfAlt(const Search& search, const std::filesystem::path& name) {
  places::Paths paths = name.is_absolute() ? places::rooted(name, search.paths) : places::Paths();
  for (const auto& folder :
       {search.found.debug->path().parent_path(), std::filesystem::path(search.wanted.path).parent_path()})
    paths.insert(paths.end(), {folder / name, folder / name.filename()});
  for (const std::filesystem::path& folder : search.paths.debugDirs)
    paths.push_back(folder / name.filename());
  return paths;
}

}  // namespace

void findDebug(Search& search) {
  if (const BuildId& id = search.found.runtime->buildId(); id.empty())
    takeLinkedDebug(search);
  else
    findDebugByBuildId(search, id);
  const std::filesystem::path& cutShort = search.obstacles.cutShortDebugFile;
  if (!search.found.debug->hasDwarf() && !cutShort.empty())
    search.found.problems.push_back(
        {Reason::BadBinary, fmt::format("{} is cut short.", cutShort.string()), "Copy or install it again."});
}

void findDebugByBuildId(Search& search, const BuildId& id) {
  search.forgetAllTried();
  const SearchPaths& paths = search.paths;
  const Check belongs = ofBuild(id);
  const auto take = [&](const places::Paths& candidates) { return takeDebug(search, candidates, belongs); };
  if (take(paths.binaries) || take(places::inBuildIdTrees(id, ".debug", paths))) return;
  if (search.found.runtime && takeLinkedDebug(search)) return;
  if (take(places::ofDebugCopy(search.wanted.path, paths))) return;
  if (search.wanted.kind == Kind::Kernel && take(search.usualPlaces())) return;
  if (takeHeldDebug(search, id)) return;
  if (take(places::inPerfCache(id, "debug", paths)) || take(places::inPerfCache(id, "elf", paths))) return;
  if (take({debuginfodCachePath(id, Artifact::DebugInfo)})) return;
  if (!search.isSystem() && take(search.workspace.ofBuild(id))) return;
  take(search.downloaded(id, Artifact::DebugInfo));
}

void findAlt(Search& search) {
  const ElfImage& debug = *search.found.debug;
  const std::optional<AltLink> link = debug.hasDwarf() ? altLinkOf(debug) : std::nullopt;
  if (!link || link->name.empty()) return;
  const auto& [name, id] = *link;
  const Check belongs = [&link](const ElfImage& image) -> std::string {
    const std::optional<AltLink> own = altLinkOf(image);
    return own && own->name.empty() && own->id == link->id ? "" : ofBuild(link->id)(image);
  };

  search.forgetAllTried();
  ImagePointer& alt = search.found.alt = search.firstOf(placesOfAlt(search, name), belongs);
  if (!alt) alt = search.firstOf(places::inBuildIdTrees(id, ".debug", search.paths), belongs);
  if (!alt) alt = search.firstHeld(id, belongs);
  if (!alt) alt = search.firstOf({debuginfodCachePath(id, Artifact::DebugInfo)}, belongs);
  if (!alt) alt = search.firstOf(search.downloaded(id, Artifact::DebugInfo), belongs);
  if (!alt)
    search.found.problems.push_back(
        {Reason::AltFileMissing,
         fmt::format("The debug information of {} continues in the dwz file {}, which is missing or of "
                     "another build, so some names are unknown.",
                     search.wanted.path, name.string()),
         "Put that file in a folder named with --debug-dir (the debugDirs setting)."});
}

}  // namespace heatline::finding
