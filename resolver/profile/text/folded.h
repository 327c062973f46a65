#pragma once

#include "resolver/profile/text/lines.h"

/// Folded stacks: a line is a number and the frames of one stack, outermost first, between semicolons.
namespace heatline::text {

/// The prefix of the comment that gives an export's event and the meaning of its numbers.
constexpr std::string_view exportMark = "# heatline ";

enum class FoldedLayout { CountLast, CountFirst };

/// Returns nullopt if `opening` does not look like folded stacks.
std::optional<FoldedLayout> foldedLayout(Opening opening);

Profile readFolded(Stream& stream, FoldedLayout layout);

}  // namespace heatline::text
