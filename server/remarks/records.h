#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

namespace heatline {

/// One thing that a compiler says about an optimisation.
struct Remark {
  enum class Kind : uint8_t { Missed, Analysis, Passed };
  Kind kind = Kind::Missed;
  /// The path as the compiler was given it, and the compiled line.
  std::string file;
  uint32_t line = 0;
  std::string message;
};

/// Whether the file is named like the output of gcc's or clang's -fsave-optimization-record.
bool isOptimizationRecord(const std::filesystem::path& path);

/// Visits the file's remarks one by one, without those about the compiler's internals. Throws Error at the
/// first damage.
void readOptimizationRecord(const std::filesystem::path& path, const std::function<void(Remark)>& visit);

/// The same for the inflated text of gcc's record, and for clang's.
void readGccRecord(std::istream& input, const std::function<void(Remark)>& visit);
void readClangRecord(std::istream& input, const std::function<void(Remark)>& visit);

}  // namespace heatline
