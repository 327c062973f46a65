// as_refused_user PROGRAM [ARGUMENT...]
//
// Runs a program as an ordinary user sees a machine with kernel.perf_event_paranoid=3, and changes nothing
// outside that process. It exits with 77 if the kernel forbids user namespaces.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <string>

namespace {

bool becomeOrdinaryUser() {
  const std::string user = "1000 " + std::to_string(geteuid()) + " 1";
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
         (std::ofstream("/proc/self/uid_map") << user << std::flush);
}

bool showParanoiaOfThree() {
  std::string path = "/tmp/paranoid-XXXXXX";
  const int file = mkstemp(path.data());
  const bool isShown =
      write(file, "3\n", 2) == 2 &&
      mount(path.c_str(), "/proc/sys/kernel/perf_event_paranoid", nullptr, MS_BIND, nullptr) == 0;
  unlink(path.c_str());
  close(file);
  return isShown;
}

bool refusePerfEvents() {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 2) return 2;
  if (!becomeOrdinaryUser() || !showParanoiaOfThree() || !refusePerfEvents()) {
    std::perror("as_refused_user");
    return 77;
  }
  execvp(arguments[1], arguments + 1);
  std::perror(arguments[1]);
  return 127;
}
