#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

namespace heatline {

/// Lets the kernel take back whole pages of a mapped file. They are read again if they are used.
inline void releasePages(std::string_view mapped) {
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped.data()) % page;
  if (mapped.size() > lead + page)
    madvise(const_cast<char*>(mapped.data()) + lead, (mapped.size() - lead) / page * page, MADV_DONTNEED);
}

}  // namespace heatline
