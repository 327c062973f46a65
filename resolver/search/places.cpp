#include "resolver/search/places.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "resolver/search/perf_config.h"
#include "resolver/support/files.h"

namespace heatline::places {
namespace {

namespace fs = std::filesystem;

void append(Paths& to, const Paths& more) { to.insert(to.end(), more.begin(), more.end()); }

Paths debugFolders(const SearchPaths& search) {
  Paths folders = search.debugDirs;
  append(folders, rooted("/usr/lib/debug", search));
  return folders;
}

fs::path withoutCompression(const fs::path& path) {
  return path.stem().extension() == ".ko" ? path.parent_path() / path.stem() : path;
}

}  // namespace

fs::path perfCache() {
  if (const auto chosen = perfSetting("buildid", "dir"); chosen && !chosen->empty())
    return fs::absolute(*chosen);
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".debug" : fs::absolute(".debug");
}

fs::path buildIdLink(const fs::path& folder, const std::string& hex) {
  return folder / ".build-id" / hex.substr(0, 2) / hex.substr(2);
}

fs::path under(const fs::path& root, const fs::path& absolute) { return root / absolute.relative_path(); }

Paths rooted(const fs::path& absolute, const SearchPaths& search) {
  if (search.sysroot.empty()) return {absolute};
  return {under(search.sysroot, absolute), absolute};
}

Paths inRoots(const char* name, const SearchPaths& search) {
  Paths found;
  for (const fs::path& root : search.workspace) found.push_back(root / name);
  return found;
}

Paths inPerfCache(const BuildId& id, const char* name, const SearchPaths& search) {
  if (id.empty()) return {};
  Paths caches = search.debugDirs, found;
  caches.push_back(perfCache());
  // perf sets this for the scripts that it runs, and does not read it.
  if (const char* given = std::getenv("PERF_BUILDID_DIR")) caches.emplace_back(given);
  std::string padded = id.hex();
  padded.resize(40, '0');  // perf before 5.11 padded shorter ids with zeros
  for (const fs::path& cache : caches)
    for (const std::string& hex : {id.hex(), padded}) {
      // Before perf 4.8 the link pointed to the file itself rather than to a folder.
      const fs::path link = buildIdLink(cache, hex);
      found.push_back(identityOf(link) ? link : link / name);
    }
  return found;
}

fs::path kallsymsInPerfCache(const BuildId& id) {
  return perfCache() / "[kernel.kallsyms]" / id.hex() / "kallsyms";
}

Paths inBuildIdTrees(const BuildId& id, const char* suffix, const SearchPaths& search) {
  Paths found;
  if (!id.empty())
    for (const fs::path& folder : debugFolders(search))
      found.push_back(buildIdLink(folder, id.hex()) += suffix);
  return found;
}

Paths ofDebugLink(const fs::path& path, const std::string& name, const SearchPaths& search) {
  const fs::path folder = path.parent_path();
  Paths found{folder / name, folder / ".debug" / name};
  for (const fs::path& debug : debugFolders(search)) found.push_back(under(debug, folder) / name);
  for (const fs::path& debug : search.debugDirs) found.push_back(debug / name);
  return found;
}

Paths ofDebugCopy(const fs::path& path, const SearchPaths& search) {
  const fs::path plain = withoutCompression(path);
  Paths found;
  for (const char* suffix : {".debug", ""}) {
    for (const fs::path& debug : debugFolders(search)) found.push_back(under(debug, plain) += suffix);
    for (const fs::path& debug : search.debugDirs) found.push_back((debug / plain.filename()) += suffix);
  }
  return found;
}

Paths ofVmlinux(const std::string& release, const SearchPaths& search) {
  if (release.empty()) return {};
  const std::string boot = "/boot/vmlinux-" + release, modules = "/lib/modules/" + release;
  Paths found;
  for (const fs::path& debug : debugFolders(search))
    append(found, {under(debug, boot), under(debug, boot + ".debug"), under(debug, modules + "/vmlinux"),
                   under(debug, "/usr" + modules + "/vmlinux.debug"), debug / ("vmlinux-" + release)});
  for (const std::string& path : {boot, modules + "/build/vmlinux", modules + "/vmlinux"})
    append(found, rooted(path, search));
  return found;
}

Paths ofModule(const std::string& recorded, const std::string& release, const SearchPaths& search) {
  Paths found;
  const auto addSpellings = [&](const fs::path& path) {
    for (const char* ending : {"", ".xz", ".zst", ".gz"}) found.push_back(withoutCompression(path) += ending);
  };
  if (recorded.starts_with('/')) {
    for (const fs::path& path : rooted(recorded, search)) addSpellings(path);
    return found;
  }
  const std::string name = moduleName(recorded);
  for (const fs::path& folder : rooted("/lib/modules/" + release, search)) {
    std::istringstream list(readWholeFile(folder / "modules.dep", size_t{64} << 20).value_or(""));
    for (std::string line; std::getline(list, line);)
      if (const fs::path file = line.substr(0, line.find(':')); moduleName(file) == name)
        addSpellings(folder / file);
  }
  return found;
}

std::string moduleName(const fs::path& recorded) {
  std::string name = recorded.filename();
  std::erase_if(name, [](char letter) { return letter == '[' || letter == ']'; });
  name = name.substr(0, name.find(".ko"));
  std::ranges::replace(name, '-', '_');
  return name;
}

bool isSystemPath(const fs::path& path) {
  static const Paths folders{"/bin",       "/sbin",     "/lib",     "/lib32",       "/lib64",
                             "/usr/bin",   "/usr/sbin", "/usr/lib", "/usr/lib32",   "/usr/lib64",
                             "/nix/store", "/system",   "/apex",    "/usr/libexec", "/boot"};
  return std::ranges::any_of(folders, [&](const fs::path& folder) { return isWithin(path, folder); });
}

}  // namespace heatline::places
