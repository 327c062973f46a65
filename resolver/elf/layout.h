#pragma once

#include <optional>
#include <string>

#include "resolver/elf/image.h"

/// Tools that rewrite a linked file, such as BOLT and patchelf, keep its build id. These functions tell
/// whether a file with the right id also has the layout that ran.
namespace heatline {

/// A part of a file that was mapped as code.
struct CodeMapping {
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
};

/// Returns what to add to an offset in the mapped file to get the same code's offset in `image`, or nothing
/// if the mapping cannot be of that code.
std::optional<uint64_t> offsetShift(const ElfImage& image, const CodeMapping& mapping);

/// Returns how the code that `debug` describes differs from that of `runtime`, or an empty string.
std::string layoutDifference(const ImagePointer& runtime, const ImagePointer& debug);

}  // namespace heatline
