#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "resolver/support/descriptor.h"

namespace heatline {

using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;

/// Identifies one version of one file.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  FileTime modified;
  auto operator<=>(const FileIdentity&) const = default;
};

/// Both overloads return nullopt for anything but a regular file.
std::optional<FileIdentity> identityOf(const std::filesystem::path& path);
std::optional<FileIdentity> identityOf(const Descriptor& file);

/// Returns the ctime: when the file was last written or renamed. Unlike the mtime, no tool can set it back.
std::optional<FileTime> statusChangeTime(const std::filesystem::path& path);

/// Paths come from profiles and binaries, so devices and FIFOs are refused without being opened.
/// Throws Error with the cause alone, such as "no such file".
Descriptor openRegularFile(const std::filesystem::path& path);

/// A regular file's content; nothing if it cannot be read or is longer than `limit`.
std::optional<std::string> readWholeFile(const std::filesystem::path& path, size_t limit);

/// Writes a temporary file beside `path` and renames it, so that readers see the old content or all of the
/// new. An existing file keeps its permissions. Throws Error with the cause alone.
void replaceFile(const std::filesystem::path& path, std::string_view content);

/// The regular files under `roots`, the shallowest first. Hidden folders, node_modules and links to folders
/// are not entered, and the walk ends after `fileWalkLimit` entries.
std::vector<std::filesystem::path> filesUnder(std::span<const std::filesystem::path> roots,
                                              const std::stop_token& stop);
constexpr size_t fileWalkLimit = 300'000;

/// Whether `path` is `folder` or lies in it. The comparison is lexical.
bool isWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Makes `path` absolute, and resolves symbolic links in the part of it that exists.
std::filesystem::path realPath(const std::filesystem::path& path);

}  // namespace heatline
