#include "tests/support/markers.h"

#include <stdexcept>

#include "tests/support/programs.h"

namespace heatline::test {

std::string markerOf(const std::string& line) {
  const size_t sign = line.find('@');
  if (sign == line.npos) return "";
  const std::string rest = line.substr(sign + 1);
  return rest.substr(0, rest.find_first_of(" *"));
}

std::map<std::string, int> markersIn(const std::string& text) {
  std::map<std::string, int> markers;
  int number = 0;
  for (const std::string& line : linesIn(text)) {
    ++number;
    if (const std::string marker = markerOf(line); !marker.empty()) markers.emplace(marker, number);
  }
  return markers;
}

int markedLine(const std::string& text, const std::string& marker) {
  const std::map<std::string, int> markers = markersIn(text);
  if (!markers.contains(marker)) throw std::runtime_error("there is no marker " + marker);
  return markers.at(marker);
}

}  // namespace heatline::test
