#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

/// Figures and names as people read them. All results are printable.
namespace heatline {

/// "12.3%", from a share of 0 to 1.
std::string percentLabel(double share);
/// "1,234".
std::string numberLabel(int64_t number);
/// "1 sample" or "1,234 samples".
std::string samplesLabel(int64_t samples);
/// "1.25 s", "3.4 MiB" or "12.3 M", by the event's unit.
std::string weightLabel(double weight, std::string_view unit);
/// The same with its sign: "−120 ms".
std::string differenceLabel(double weight, std::string_view unit);

/// The function's readable name. Template arguments give way first when it is wider than `width`.
std::string functionLabel(std::string_view symbol, size_t width = 80);
/// Relative to the first of `roots` that holds it. Among several, it starts with that one's name.
std::string pathLabel(const std::string& path, std::span<const std::filesystem::path> roots);
/// A line of source without its indentation.
std::string codeLabel(std::string_view line);

}  // namespace heatline
