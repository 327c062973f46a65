#pragma once

#include "resolver/profile/profile.h"

namespace heatline {

/// Splits a name such as V8's "JS:*parse /src/app.js:12:3" into the function and where it starts. Any other
/// name stays whole. The frame has no line, since the name does not say where in the function an address is.
RecordedFrame frameOfJitName(std::string_view name);

/// Whether the name has the mark of one of V8's compilers that inline.
bool isOptimisedByV8(std::string_view name);

/// Whether `perf inject --jit` wrote the file.
inline bool isInjectedCode(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("jitted-");
}

/// V8 adds this to the address of each line. It is where old versions of perf put the code, after the ELF
/// header.
constexpr uint64_t v8LineShift = 0x40;

}  // namespace heatline
