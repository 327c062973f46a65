#include "resolver/support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <deque>
#include <random>

#include "resolver/support/error.h"

namespace heatline {
namespace {

FileTime fileTimeOf(const timespec& time) {
  return FileTime(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

std::optional<FileIdentity> identityFrom(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
                      fileTimeOf(status.st_mtim)};
}

}  // namespace

std::optional<FileIdentity> identityOf(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? identityFrom(status) : std::nullopt;
}

std::optional<FileIdentity> identityOf(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? identityFrom(status) : std::nullopt;
}

std::optional<FileTime> statusChangeTime(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return fileTimeOf(status.st_ctim);
}

Descriptor openRegularFile(const std::filesystem::path& path) {
  const auto cause = [] {
    return errno == ENOENT || errno == ENOTDIR ? "no such file" : std::strerror(errno);
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw Error("{}", cause());
  if (!S_ISREG(status.st_mode)) throw Error("not a regular file");
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw Error("{}", cause());
  if (!identityOf(file)) throw Error("not a regular file");
  return file;
}

std::optional<std::string> readWholeFile(const std::filesystem::path& path, size_t limit) try {
  const Descriptor file = openRegularFile(path);
  const uint64_t size = identityOf(file).value_or(FileIdentity()).size;
  if (size > limit) return std::nullopt;
  std::string content;
  content.reserve(size);
  std::array<char, 65'536> chunk;
  // Files in /proc have no size, so read to the end.
  while (const ssize_t got = read(file.get(), chunk.data(), chunk.size())) {
    if (got < 0 && errno != EINTR) return std::nullopt;
    // Reserve generously: untouched pages are free, and gradual growth would copy a long file many times.
    if (size == 0 && content.size() > chunk.size()) content.reserve(std::min(limit, size_t{32} << 20));
    if (got > 0) content.append(chunk.data(), got);
    if (content.size() > limit) return std::nullopt;
  }
  return content;
} catch (const Error&) {
  return std::nullopt;
}

void replaceFile(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path temporary =
      path.parent_path() / fmt::format(".heatline-{:x}.tmp", std::random_device()());
  const auto fail = [&] {
    const int cause = errno;
    unlink(temporary.c_str());
    throw Error("{}", std::strerror(cause));
  };
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw Error("{}", std::strerror(errno));
  if (struct stat old{}; stat(path.c_str(), &old) == 0) fchmod(file.get(), old.st_mode & 0777);
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    if (written < 0 && errno != EINTR) fail();
    content.remove_prefix(std::max<ssize_t>(written, 0));
  }
  if (rename(temporary.c_str(), path.c_str()) != 0) fail();
}

std::vector<std::filesystem::path> filesUnder(std::span<const std::filesystem::path> roots,
                                              const std::stop_token& stop) {
  namespace fs = std::filesystem;
  std::vector<fs::path> files;
  size_t seen = 0;
  for (std::deque<fs::path> folders(roots.begin(), roots.end()); !folders.empty() && seen < fileWalkLimit;
       folders.pop_front()) {
    throwIfStopped(stop);
    std::error_code error, ignored;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folders.front(), error), end; !error && entry != end;
         entry.increment(error))
      entries.push_back(*entry);
    std::sort(entries.begin(), entries.end());
    seen += entries.size();
    for (const fs::directory_entry& entry : entries) {
      const std::string name = entry.path().filename();
      if (entry.is_regular_file(ignored))
        files.push_back(entry.path());
      else if (!entry.is_symlink(ignored) && entry.is_directory(ignored) && !name.starts_with('.') &&
               name != "node_modules" && entry.path() != "/proc" && entry.path() != "/sys")
        folders.push_back(entry.path());
    }
  }
  return files;
}

bool isWithin(const std::filesystem::path& path, const std::filesystem::path& folder) {
  std::string_view rest = path.native(), prefix = folder.native();
  if (prefix.empty()) return false;
  while (prefix.ends_with('/')) prefix.remove_suffix(1);
  return rest.starts_with(prefix) && (rest.size() == prefix.size() || rest[prefix.size()] == '/');
}

std::filesystem::path realPath(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  std::filesystem::path real = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

}  // namespace heatline
