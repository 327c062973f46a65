#pragma once

#include <map>

#include "server/sources/source_history.h"

namespace heatline {

/// A function that is still in the text, and whose lines have no place there.
struct StaleFunction {
  /// The line of the function's head in CompiledSource::text.
  uint32_t head;
  /// Whether the function's shape proves a change. If not, it merely could not be shown to be unchanged.
  bool hasChanged;
};

/// What is known of the text that a source file was compiled from.
struct CompiledSource {
  /// The text that Line::placed counts in. It is the compiled text if that is known, and otherwise `onDisk`.
  TextPointer text;
  /// The file as it was on disk when `text` was chosen.
  TextOnDisk onDisk;
  /// Why some lines may have no place in `text`, as a sentence. Empty if all have one.
  std::string staleReason;
  /// The key is the compiled line number of the function's head.
  std::map<uint32_t, StaleFunction> staleFunctions;
  /// Whether it lies outside the workspace and only a profile names it. Nothing of it goes into an export.
  bool isPrivate = false;
};

}  // namespace heatline
