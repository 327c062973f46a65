#pragma once

#include "resolver/binary/mapped_binary.h"

namespace heatline {

/// Whether the object's samples show that another build ran than this binary. A sample is always at the start
/// of an instruction, and in other code most are not.
bool samplesContradict(const Profile& profile, ObjectId object, const MappedBinary& mapped);

}  // namespace heatline
