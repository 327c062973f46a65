#pragma once

#include <map>
#include <string>

#include "tests/support/programs.h"

namespace heatline::test {

/// The lines of a source that end in a comment such as `// @loop`: each name, and its line from 1.
inline std::map<std::string, int> markersIn(const std::string& text) {
  std::map<std::string, int> markers;
  int number = 0;
  for (const std::string& line : linesIn(text)) {
    ++number;
    if (const size_t at = line.rfind(" @"); at != line.npos) markers[line.substr(at + 2)] = number;
  }
  return markers;
}

}  // namespace heatline::test
