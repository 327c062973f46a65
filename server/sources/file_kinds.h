#pragma once

#include <filesystem>

namespace heatline {

/// Whether its name is that of a source file, in any common language.
bool isSourceFileName(const std::filesystem::path& path);

/// What the positions in a language's debug information are known to point at.
enum class Positions : uint8_t {
  /// Nothing is known, as in a grammar that generated code refers to with `#line`.
  Loose,
  /// A line that holds code, as in Go.
  Lines,
  /// The start or the end of a token, as in Rust.
  TokenEdges,
  /// The start of a token, as in C and C++.
  TokenStarts,
};

Positions positionsIn(const std::filesystem::path& path);
inline bool hasColumns(Positions positions) { return positions >= Positions::TokenEdges; }

}  // namespace heatline
