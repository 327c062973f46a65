#include "resolver/profile/input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "resolver/support/error.h"

namespace heatline {

Input Input::open(const std::filesystem::path& path) {
  const bool standardInput = path == "-";
  Input input;
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  input.file_ = Descriptor(standardInput ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!input.file_ && errno == EACCES)
    throw Error("cannot open {}: {}", path.string(), std::strerror(EACCES))
        .withRemedy("if it was recorded with sudo, make it yours with `sudo chown $USER`");
  if (!input.file_ || fstat(input.file_.get(), &status) != 0)
    throw Error("cannot open {}: {}", path.string(), std::strerror(errno));
  if (S_ISREG(status.st_mode))
    input.size_ = status.st_size;
  else if (!standardInput)
    throw Error("{} is not a regular file", path.string())
        .withRemedy("to read a pipe, send it to standard input and name -");
  return input;
}

Input Input::fromBytes(std::string bytes) {
  Input input;
  input.size_ = bytes.size();
  input.buffer_ = std::move(bytes);
  return input;
}

std::string_view Input::peek(size_t count) {
  if (file_) {
    buffer_.erase(0, position_ - bufferStart_);
    bufferStart_ = position_;
    if (const size_t held = buffer_.size(); held < count) {
      buffer_.resize(count);
      buffer_.resize(held + readFile(fileOffset(position_ + held), std::span(buffer_).subspan(held)));
    }
  }
  return std::string_view(buffer_).substr(position_ - bufferStart_, count);
}

size_t Input::read(std::span<char> into) {
  const uint64_t used = position_ - bufferStart_;
  size_t filled = used < buffer_.size() ? buffer_.copy(into.data(), into.size(), used) : 0;
  if (file_) filled += readFile(fileOffset(position_ + filled), into.subspan(filled));
  position_ += filled;
  return filled;
}

size_t Input::readAt(uint64_t offset, std::span<char> into) const {
  if (offset >= size_.value_or(0)) return 0;
  return file_ ? readFile(offset, into) : buffer_.copy(into.data(), into.size(), offset);
}

std::optional<uint64_t> Input::fileOffset(uint64_t offset) const {
  return size_ ? std::optional(offset) : std::nullopt;
}

size_t Input::readFile(std::optional<uint64_t> offset, std::span<char> into) const {
  size_t filled = 0;
  while (filled < into.size()) {
    const std::span<char> rest = into.subspan(filled);
    const ssize_t got =
        offset ? pread(file_.get(), rest.data(), rest.size(), static_cast<off_t>(*offset + filled))
               : ::read(file_.get(), rest.data(), rest.size());
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw Error("cannot read the profile: {}", std::strerror(errno));
    filled += static_cast<size_t>(std::max<ssize_t>(got, 0));
  }
  return filled;
}

}  // namespace heatline
