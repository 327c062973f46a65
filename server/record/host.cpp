#include "server/record/host.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "resolver/support/files.h"
#include "resolver/support/words.h"

namespace heatline::recording {
namespace {

int kernelSetting(const std::string& name, int otherwise) {
  const std::string content = readWholeFile("/proc/sys/kernel/" + name, 64).value_or("");
  std::string_view rest = content;
  return text::number<int>(text::takeLine(rest)).value_or(otherwise);
}

/// Asking the kernel also covers capabilities, security modules and a container's filter of system calls.
bool mayOpenClock(bool withKernel) {
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = PERF_COUNT_SW_CPU_CLOCK};
  attr.disabled = attr.exclude_hv = 1;
  attr.exclude_kernel = withKernel ? 0 : 1;
  const long event = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  return static_cast<bool>(Descriptor(static_cast<int>(event)));
}

Words distributionNames() {
  std::string content = readWholeFile("/etc/os-release", 1 << 16).value_or("");
  std::erase(content, '"');
  Words names;
  for (std::string_view rest = content; !rest.empty();)
    if (std::string_view line = text::takeLine(rest);
        text::isOneOf(text::takeUntil(line, '='), {"ID", "ID_LIKE"}))
      while (!line.empty()) names.emplace_back(text::takeWord(line));
  return names;
}

std::string installCommand(const Host& host) {
  const auto is = [&](const char* name) { return std::ranges::count(host.distributions, name) > 0; };
  if (is("ubuntu")) return "apt install linux-tools-" + host.release;
  if (is("debian")) return "apt install linux-perf";
  if (is("fedora")) return "dnf install perf";
  if (is("suse")) return "zypper install perf";
  if (is("arch")) return "pacman -S perf";
  return is("alpine") ? "apk add perf" : "";
}

}  // namespace

Host Host::current() {
  utsname names{};
  uname(&names);
  Host host{.architecture = names.machine,
            .release = names.release,
            .distributions = distributionNames(),
            .cpus = static_cast<unsigned>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L)),
            .isRoot = geteuid() == 0,
            .paranoia = kernelSetting("perf_event_paranoid", 2),
            .maySample = mayOpenClock(false),
            .maySampleKernel = mayOpenClock(true)};
  // The kernel grants an allowance for each processor, and charges the rest to the limit on locked memory.
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const bool isUnlimited = host.isRoot || host.paranoia < 0 || limit.rlim_cur == RLIM_INFINITY;
  const auto allowance = static_cast<uint64_t>(kernelSetting("perf_event_mlock_kb", 0)) << 10;
  host.lockableBytes = isUnlimited ? UINT64_MAX : allowance + limit.rlim_cur / host.cpus;
  return host;
}

Error missingPerfError(const Host& host) {
  const std::string command = installCommand(host);
  if (command.empty()) return Error("perf is not installed").withRemedy("install your system's package perf");
  return Error("perf is not installed").withRemedyCommand((host.isRoot ? "" : "sudo ") + command);
}

Error probesNeedRootError() {
  return Error("probes need root")
      .withRemedy("run heatline with sudo, and your program will still run as you{}",
                  isOnSearchPath("valgrind") ? "; or count with --callgrind in place of --probe" : "");
}

bool isOnSearchPath(const std::string& program) {
  const char* const path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();)
    if (identityOf(std::filesystem::path(text::takeUntil(rest, ':')) / program)) return true;
  return false;
}

std::optional<Error> refusalOf(const Host& host, const Words& perfOptions) {
  const int needed = isSystemWide(perfOptions) ? 0 : 2;
  if (!host.isRoot && host.paranoia > needed && (needed == 0 || !host.maySample))
    return Error("kernel.perf_event_paranoid is {}, which lets only root record{}", host.paranoia,
                 needed == 0 ? " the whole machine" : "")
        .withRemedyCommand(fmt::format("sudo sysctl kernel.perf_event_paranoid={}", needed));
  if (!host.maySample)
    return Error("the kernel refuses perf events here, as it does in most containers")
        .withRemedy("start the container with `--cap-add PERFMON`");
  const std::string pids = findOption(perfOptions, {"-p", "--pid"}).value_or(PerfOption()).value.value_or("");
  for (std::string_view rest = pids; !rest.empty();) {
    const int pid = text::number<int>(text::takeUntil(rest, ',')).value_or(0);
    // Signal 0 is not sent. It only asks whether the process exists and is this user's.
    if (pid <= 0 || kill(pid, 0) == 0) continue;
    if (errno == ESRCH) return Error("there is no process {}", pid);
    return Error("process {} belongs to another user", pid)
        .withRemedyCommand("sudo heatline record -p " + pids);
  }
  return std::nullopt;
}

}  // namespace heatline::recording
