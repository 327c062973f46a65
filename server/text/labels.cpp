#include "server/text/labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "resolver/names/demangle.h"
#include "resolver/names/rust_method.h"
#include "resolver/support/files.h"
#include "server/text/plain_text.h"

namespace heatline {
namespace {

std::string scaledLabel(double value, double step, const std::vector<const char*>& units) {
  size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= step;
  const int decimals = unit == 0 || std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}", value, decimals, units[unit]);
}

}  // namespace

std::string percentLabel(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share == 1 ? "100%" : fmt::format("{:.1f}%", share * 100);
}

std::string numberLabel(int64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string samplesLabel(int64_t samples) {
  return numberLabel(samples) + (samples == 1 ? " sample" : " samples");
}

std::string weightLabel(double weight, std::string_view unit) {
  for (const auto& [name, nanoseconds] :
       {std::pair{"nanoseconds", 1.0}, {"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}})
    if (unit == name)
      return weight == 0 ? "0 s" : scaledLabel(weight * nanoseconds, 1000, {" ns", " µs", " ms", " s"});
  if (unit == "bytes") return scaledLabel(weight, 1024, {" B", " KiB", " MiB", " GiB", " TiB"});
  if (unit == "millionths")
    return std::abs(weight) < 1e8 ? fmt::format("{:.3g}", weight / 1e6) : weightLabel(weight / 1e6, "count");
  const std::string number = scaledLabel(weight, 1000, {"", " k", " M", " G", " T"});
  return unit.empty() || unit == "count" ? number : number + " " + printable(unit);
}

std::string differenceLabel(double weight, std::string_view unit) {
  return (weight < 0 ? "−" : "+") + weightLabel(std::abs(weight), unit);
}

std::string functionLabel(std::string_view symbol, size_t width) {
  std::string name = printable(readableName(symbol));
  // An editor cuts a row at its end, where a method's own name is.
  constexpr size_t rowWidth = 40;
  if (const auto method = name.size() > std::min(width, rowWidth) ? RustMethod::parse(name) : std::nullopt)
    name = method->shortName(std::min(width, rowWidth));
  if (widthOf(name) > width) name = replaceTemplateArguments(name, "<…>");
  return cutStart(name, width);
}

std::string pathLabel(const std::string& path, std::span<const std::filesystem::path> roots) {
  for (const std::filesystem::path& root : roots)
    if (root != root.root_path() && isWithin(path, root))
      return printable(std::filesystem::path(path)
                           .lexically_relative(roots.size() > 1 ? (root / "..").lexically_normal() : root)
                           .native());
  return printable(path);
}

std::string codeLabel(std::string_view line) {
  std::string code(line.substr(std::min(line.size(), line.find_first_not_of(" \t"))));
  std::ranges::replace(code, '\t', ' ');
  return cutEnd(printable(code), 200);
}

std::string listedLine(std::string_view line) {
  constexpr size_t tabWidth = 4;
  std::string text;
  for (const char letter : line)
    text.append(letter == '\t' ? tabWidth - text.size() % tabWidth : 1, letter == '\t' ? ' ' : letter);
  return printable(text);
}

}  // namespace heatline
