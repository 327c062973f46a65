#include "resolver/elf/truncation_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

namespace heatline {
namespace {

const auto guardPageSize = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));

void mapZerosOverFault(int number, siginfo_t* fault, void* /*context*/) {
  char* const address = static_cast<char*>(fault->si_addr);
  char* const page = address - reinterpret_cast<uintptr_t>(address) % guardPageSize;
  if (fault->si_code == BUS_ADRERR && mmap(page, guardPageSize, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
    return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void surviveTruncatedMappings() {
  struct sigaction action{};
  action.sa_sigaction = mapZerosOverFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

}  // namespace heatline
