#pragma once

#include <map>
#include <string>

/// Sources name their lines in comments, such as `// @loop` or `/*@loop*/`.
namespace heatline::test {

/// Empty if the line has none.
std::string markerOf(const std::string& line);

/// Each marker of a source, and its line from 1.
std::map<std::string, int> markersIn(const std::string& text);

/// The line from 1. Throws if there is no such marker.
int markedLine(const std::string& text, const std::string& marker);

}  // namespace heatline::test
