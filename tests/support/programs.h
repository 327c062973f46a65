#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heatline::test {

struct Outcome {
  /// The exit status, or 128 plus the signal.
  int status = 0;
  std::string out, error;
};

struct Surroundings {
  std::filesystem::path folder;
  std::string input;
  std::map<std::string, std::string> environment;
};

/// Runs a program from PATH, without a shell.
Outcome run(const std::vector<std::string>& command, const Surroundings& surroundings = {});

/// Its standard output. Throws unless it succeeds.
std::string outputOf(const std::vector<std::string>& command, const Surroundings& surroundings = {});

std::vector<std::string> linesIn(const std::string& text);

}  // namespace heatline::test
