#pragma once

#include <string_view>

#include "resolver/profile/builder.h"

/// For the formats that know an object by little more than its name.
namespace heatline {

/// The object that a mapping's name stands for. `address` is any runtime address in it.
Object objectNamed(std::string_view name, uint64_t address);

/// The position, in the terms of `object`, of an address in a mapping that has `fileOffset` at `start`.
uint64_t positionInMapping(const Object& object, uint64_t address, uint64_t start, uint64_t fileOffset);

/// The location of an address that no mapping holds. With 0, it stands in for a missing stack.
LocationId unmappedLocation(ProfileBuilder& builder, uint64_t address = 0);

/// The object of frames that are known by their descriptions alone.
Object noObject();

}  // namespace heatline
