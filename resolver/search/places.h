#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "resolver/core/build_id.h"
#include "resolver/core/search_paths.h"

/// The conventional paths of binaries and their debug files. Nothing here opens a binary.
namespace heatline::places {

using Paths = std::vector<std::filesystem::path>;

/// Returns the path `absolute` with `root` as its root directory.
std::filesystem::path under(const std::filesystem::path& root, const std::filesystem::path& absolute);

/// Returns `absolute` under the sysroot, if there is one, followed by `absolute` itself.
Paths rooted(const std::filesystem::path& absolute, const SearchPaths& search);

/// The file `name` at the top of each workspace folder.
Paths inRoots(const char* name, const SearchPaths& search);

/// perf's build-id cache, which is ~/.debug unless perf's setting buildid.dir moves it.
std::filesystem::path perfCache();
/// The entry for a build id in the `.build-id` tree of `folder`.
std::filesystem::path buildIdLink(const std::filesystem::path& folder, const std::string& hex);
/// The file `name` ("elf", "debug", "vdso") in perf's build-id cache, which `perf archive` fills too.
Paths inPerfCache(const BuildId& id, const char* name, const SearchPaths& search);
std::filesystem::path kallsymsInPerfCache(const BuildId& id);

/// The paths for `id` in the .build-id trees of the debug folders, ending in `suffix` (".debug" or "").
Paths inBuildIdTrees(const BuildId& id, const char* suffix, const SearchPaths& search);

/// Where a .gnu_debuglink of `name` may point, for a binary at `path`.
Paths ofDebugLink(const std::filesystem::path& path, const std::string& name, const SearchPaths& search);

/// The debug folders' copies of the binary at `path`.
Paths ofDebugCopy(const std::filesystem::path& path, const SearchPaths& search);

Paths ofVmlinux(const std::string& release, const SearchPaths& search);

/// `recorded` is a path, or a name such as "[e1000]".
Paths ofModule(const std::string& recorded, const std::string& release, const SearchPaths& search);

/// Returns the kernel's name for a module, which has no folder, brackets or extension, and _ in place of -.
std::string moduleName(const std::filesystem::path& recorded);

/// Whether a distribution's packages own this path.
bool isSystemPath(const std::filesystem::path& path);

}  // namespace heatline::places
