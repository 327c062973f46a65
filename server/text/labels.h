#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

/// These functions format numbers and names for display. All results are printable.
namespace heatline {

/// Formats a share from 0 to 1 as in "12.3%".
std::string percentLabel(double share);
/// Groups the digits as in "1,234".
std::string numberLabel(int64_t number);
/// Returns a label such as "1 sample" or "1,234 samples".
std::string samplesLabel(int64_t samples);
/// Formats a weight in the event's unit, as in "1.25 s", "3.4 MiB" or "12.3 M".
std::string weightLabel(double weight, std::string_view unit);
/// Works like weightLabel, but always adds a sign, as in "−120 ms".
std::string differenceLabel(double weight, std::string_view unit);

/// Returns the function's readable name. If it is wider than `width`, template arguments are elided first.
std::string functionLabel(std::string_view symbol, size_t width = 80);
/// Makes `path` relative to the first root that contains it. With several roots, that root's name is kept.
std::string pathLabel(const std::string& path, std::span<const std::filesystem::path> roots);
/// A line of source without its indentation.
std::string codeLabel(std::string_view line);

/// Prepares a source line for a listing, by making it printable and expanding its tabs.
std::string listedLine(std::string_view line);

}  // namespace heatline
