#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "resolver/search/image_cache.h"

/// What the files and processes of this machine show about a recording that was made on it.
namespace heatline {

bool isThisMachine(const std::string& hostName, const std::string& release);

/// The generation of the file's inode, or 0 where the file system does not tell it.
uint32_t generationOf(const std::filesystem::path& path);

/// Returns the image at `path` if it is the file with this inode and has not been written since `recorded`. A
/// generation of 0 is not compared.
ImagePointer imageWithInode(const std::filesystem::path& path, uint64_t inode, uint32_t generation,
                            FileTime recorded, ImageCache& images);

/// Returns the folder in /proc of a process that was running at `recorded` and still is, or an empty path.
std::filesystem::path liveProcess(int32_t pid, FileTime recorded);

/// Returns where a process in a container writes its perf map, which has the container's own pid in its name.
std::filesystem::path jitMapInContainer(const std::filesystem::path& process);

}  // namespace heatline
