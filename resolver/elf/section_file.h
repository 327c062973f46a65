#pragma once

#include <map>
#include <string>

#include "resolver/elf/image.h"

namespace heatline {

/// Returns an ELF file in memory that has just these sections, by name, and is for the same machine as
/// `like`. Throws Error.
Descriptor fileWithSections(const std::map<std::string, std::string>& sections, const ElfImage& like);

}  // namespace heatline
