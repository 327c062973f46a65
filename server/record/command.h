#pragma once

#include "server/record/arguments.h"

namespace heatline::recording {

/// Whether the command is one word that only a shell can run.
bool isShellLine(const Words& command);

/// Returns the command itself, or a shell with it.
Words wordsToRun(const Words& command);

/// Returns the program that the command starts with.
std::string firstWordOf(const Words& command);

/// Joins the words as a user would type them.
std::string asTyped(const Words& words);

}  // namespace heatline::recording
