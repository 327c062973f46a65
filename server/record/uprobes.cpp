#include "server/record/uprobes.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <set>

#include "resolver/support/error.h"
#include "resolver/support/words.h"

namespace heatline::recording {
namespace {

/// Process ids mean something only within one namespace.
std::string groupPrefix() {
  struct stat space{};
  stat("/proc/self/ns/pid", &space);
  return fmt::format("heatline_{}_", space.st_ino);
}

bool isRunningHeatline(std::string_view pid) {
  // A process that has ended has no program, even before it is reaped.
  std::error_code error;
  const std::filesystem::path program =
      std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), error);
  return !error && text::contains(program.filename().native(), "heatline");
}

/// Returns 0 or the error number. The file is appended to, since truncating it removes everybody's probes.
int appendLine(const std::filesystem::path& list, const std::string& line) {
  const Descriptor file(open(list.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  return file && write(file.get(), line.data(), line.size()) >= 0 ? 0 : errno;
}

std::filesystem::path findUprobeList() {
  const std::filesystem::path usual = "/sys/kernel/tracing", older = "/sys/kernel/debug/tracing",
                              name = "uprobe_events";
  if (identityOf(usual / name)) return usual / name;
  if (identityOf(older / name)) return older / name;
  if (mount("tracefs", usual.c_str(), "tracefs", 0, nullptr) == 0 && identityOf(usual / name))
    return usual / name;
  throw Error("this kernel offers no uprobes here, as in most containers")
      .withRemedy("count runs with --callgrind instead");
}

}  // namespace

Uprobes::Uprobes(std::span<const PlannedEvent> events, const std::optional<SudoUser>& user)
    : user_(user), group_(groupPrefix() + std::to_string(getpid())) {
  {
    const AsRoot root(user_);
    list_ = findUprobeList();
  }
  remove();
  try {
    for (const PlannedEvent& event : events) place(event);
  } catch (...) {
    remove();
    throw;
  }
}

void Uprobes::place(const PlannedEvent& event) const {
  // A definition cannot hold a path with a blank.
  const Descriptor binary = openRegularFile(event.binary);
  const AsRoot root(user_);
  for (const auto& [offset, arguments] : event.sites)
    if (const int error = appendLine(list_, fmt::format("p:{}/{} /proc/self/fd/{}:{:#x}{}\n", group_,
                                                        event.name, binary.get(), raw(offset), arguments)))
      throw Error("the kernel refused the probe {} at {:#x} in {}: {}", event.name, raw(offset), event.binary,
                  std::strerror(error))
          .withRemedy("{} may say why", (list_.parent_path() / "error_log").string());
}

Uprobes::~Uprobes() {
  try {
    remove();
  } catch (const std::exception&) {
    return;  // The next run removes them.
  }
}

void Uprobes::remove() const {
  const AsRoot root(user_);
  const std::string prefix = "p:" + groupPrefix();
  std::set<std::string> events;
  std::ifstream list(list_);
  for (std::string line; std::getline(list, line);)
    if (std::string_view rest = line; text::dropPrefix(rest, prefix))
      if (const std::string_view pid = text::takeUntil(rest, '/');
          text::number<pid_t>(pid) == getpid() || !isRunningHeatline(pid))
        events.insert(line.substr(2, line.find(' ') - 2));
  // The kernel keeps an event that some perf is still recording.
  for (const std::string& event : events) appendLine(list_, fmt::format("-:{}\n", event));
}

}  // namespace heatline::recording
