#pragma once

#include <filesystem>

namespace heatline {

/// Whether its name is that of a source file, in any common language.
bool isSourceFileName(const std::filesystem::path& path);

/// Whether compilers give exact columns in such a file: it is C, C++ or Rust. In the input of a generator,
/// such as a bison grammar, the columns are those of the generated code.
bool hasExactColumns(const std::filesystem::path& path);

}  // namespace heatline
