#pragma once

#include "resolver/api/runs.h"

namespace heatline {

/// Takes the number from each line of optimised code whose source text does not confirm it.
///
/// gcc's statement marks go wrong when it merges equal code or removes a block. Then the code has a step from
/// one mark to another that the text has not, and every statement is in doubt until the two paths meet again.
void confirmBySource(RunCounts& counts);

}  // namespace heatline
