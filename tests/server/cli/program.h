#pragma once

#include "tests/support/json.h"
#include "tests/support/markers.h"
#include "tests/support/programs.h"
#include "tests/support/scratch.h"

/// Tests that run the built program as a user does.
namespace heatline::test {

inline Outcome runHeatline(std::vector<std::string> arguments, const Surroundings& surroundings = {}) {
  arguments.insert(arguments.begin(), HEATLINE_PROGRAM);
  return run(arguments, surroundings);
}

/// Throws unless there is a result.
inline Json heatlineJson(std::vector<std::string> arguments, const Surroundings& surroundings = {}) {
  arguments.insert(arguments.begin(), HEATLINE_PROGRAM);
  arguments.insert(arguments.end(), {"--json", "--limit", "0"});
  return Json::parse(outputOf(arguments, surroundings));
}

/// One of the builds of programs/ledger.cpp.
inline std::filesystem::path ledger(const std::string& build) {
  return std::filesystem::path(LEDGER_BUILDS) / build;
}

inline std::filesystem::path ledgerSource(const std::string& name = "ledger.cpp") {
  return std::filesystem::path(PROJECT_FOLDER) / "tests/server/cli/programs" / name;
}

/// "ledger.cpp:12" for a marker of either of its files.
inline std::string ledgerPlace(const std::string& marker) {
  const std::string name = marker.starts_with("doubled") ? "ledger.h" : "ledger.cpp";
  return name + ":" + std::to_string(markedLine(contentOf(ledgerSource(name)), marker));
}

}  // namespace heatline::test
