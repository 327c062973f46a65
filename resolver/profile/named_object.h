#pragma once

#include <string_view>

#include "resolver/profile/builder.h"

/// Helpers for the formats that identify an object by little more than its name.
namespace heatline {

/// The object that a mapping's name stands for. `address` is any runtime address in it.
Object objectNamed(std::string_view name, uint64_t address);

/// The object for a symbol of code that the kernel generated: "[bpf]" or "[trampolines]".
Object generatedKernelCode(std::string_view symbol);

/// Converts a runtime address to a position in `object`, given a mapping of `fileOffset` at `start`.
uint64_t positionInMapping(const Object& object, uint64_t address, uint64_t start, uint64_t fileOffset);

/// Returns the location of an unmapped address. Address 0 is the placeholder for a missing stack.
LocationId unmappedLocation(ProfileBuilder& builder, uint64_t address = 0);

/// Returns the placeholder object for locations that have only RecordedFrames and no binary.
Object noObject();

}  // namespace heatline
