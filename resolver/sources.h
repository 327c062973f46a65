#pragma once

#include <span>
#include <vector>

#include "resolver/binary.h"
#include "resolver/resolver.h"

namespace heatline {

/// Where some of a binary's source files are on this machine, each with its build. `binary` is null for a
/// profile's own lines. `functions` become the builds' landmarks. No task may be running.
std::vector<SourceFile> placeSourcesOf(std::span<const dwarf::SourceFile* const> files,
                                       std::span<const dwarf::SourceFunction* const> functions,
                                       const Binary* binary, bool isSystem, std::optional<FileTime> built,
                                       const Environment& environment);

}  // namespace heatline
