#include "resolver/search/this_machine.h"

#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <ctime>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline {

uint32_t generationOf(const std::filesystem::path& path) try {
  long generation = 0;
  const bool isKnown = ioctl(openRegularFile(path).get(), FS_IOC_GETVERSION, &generation) == 0;
  return isKnown ? static_cast<uint32_t>(generation) : 0;
} catch (const Error&) {
  return 0;
}

bool isThisMachine(const std::string& hostName, const std::string& release) {
  utsname system{};
  return uname(&system) == 0 && hostName == system.nodename && release == system.release;
}

ImagePointer imageWithInode(const std::filesystem::path& path, uint64_t inode, uint32_t generation,
                            FileTime recorded, ImageCache& images) try {
  const auto identity = identityOf(path);
  // overlayfs shows a file on another device than the kernel maps it from, and may add high bits to its
  // inode.
  if (!identity || static_cast<uint32_t>(identity->inode) != static_cast<uint32_t>(inode) ||
      identity->modified > recorded)
    return nullptr;
  const uint32_t own = generation != 0 ? generationOf(path) : 0;
  return own == 0 || own == generation ? images.open(path) : nullptr;
} catch (const Error&) {
  return nullptr;
}

std::filesystem::path liveProcess(int32_t pid, FileTime recorded) {
  std::filesystem::path folder = fmt::format("/proc/{}", pid);
  const std::string status = readWholeFile(folder / "stat", 1 << 12).value_or("");
  // The start time is the twentieth field after the command, which may itself hold blanks and brackets.
  std::string_view fields = std::string_view(status).substr(status.rfind(')') + 1), field;
  for (int count = 0; count < 20; ++count) field = text::takeWord(fields);
  const auto ticks = text::number<int64_t>(field);
  timespec uptime{};
  if (!ticks || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0) return {};
  const std::chrono::seconds age(uptime.tv_sec - *ticks / sysconf(_SC_CLK_TCK) + 1);
  return std::chrono::system_clock::now() - age <= recorded ? folder : std::filesystem::path();
}

std::filesystem::path jitMapInContainer(const std::filesystem::path& process) {
  const std::string status = readWholeFile(process / "status", 1 << 16).value_or("");
  for (std::string_view rest = status; !rest.empty();)
    if (std::string_view pids = text::takeLine(rest); text::dropPrefix(pids, "NSpid:"))
      return process / fmt::format("root/tmp/perf-{}.map", text::takeLastWord(pids));
  return {};
}

}  // namespace heatline
