#pragma once

#include <string>

#include "resolver/elf/image.h"

namespace heatline {

/// Whether this machine runs the kernel with this build id or, where there is none, of this release.
bool isRunningKernel(const BuildId& id, const std::string& release);

/// The vdso of this process, or null.
ImagePointer runningVdso();

}  // namespace heatline
