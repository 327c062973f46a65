#pragma once

#include "resolver/profile/text/lines.h"

/// Folded stacks: a line is a number and the frames of one stack, outermost first, between semicolons.
namespace heatline::text {

/// Starts the comment in which heatline's exports give their event, and what their numbers are.
constexpr std::string_view exportMark = "# heatline ";

enum class FoldedLayout { CountLast, CountFirst };

/// Nothing if these are not the first lines of folded stacks.
std::optional<FoldedLayout> foldedLayout(Opening opening);

Profile readFolded(Stream& stream, FoldedLayout layout);

}  // namespace heatline::text
