#pragma once

#include <map>

#include "tests/server/cli/program.h"
#include "tests/support/binutils.h"

namespace heatline::test {

/// A folder in which a test builds programs and runs heatline, with a cache of its own.
struct Checkout {
  /// Samples by marker, and by the text of a line that has none.
  using Counts = std::map<std::string, int64_t>;

  explicit Checkout(const Scratch& home, const std::string& name = "work") : home(home), root(home / name) {
    create_directories(root);
  }

  void write(const std::string& name, const std::string& text) const { home.write(root / name, text); }
  void shell(const std::string& line) const { outputOf({"sh", "-ec", line}, {root}); }
  void forget() const { remove_all(home / "cache"); }

  /// The places of the stacks are "FILE:MARKER", in the files' present texts.
  void record(std::vector<Stack> stacks, const std::string& name = "perf.data",
              const std::string& binary = "app") const {
    for (Stack& stack : stacks)
      for (std::string& place : stack.places) {
        const std::filesystem::path file = place.substr(0, place.find(':'));
        place = file.filename().string() + ":" +
                std::to_string(markedLine(contentOf(root / file), place.substr(place.find(':') + 1)));
      }
    Binutils program(root / binary);
    write(name, recordingOf(program, stacks).bytes());
  }

  Surroundings surroundings() const {
    return {root, "", {{"XDG_CACHE_HOME", home / "cache"}, {"HOME", home.path()}}};
  }
  Outcome heatline(const std::vector<std::string>& arguments) const {
    return runHeatline(arguments, surroundings());
  }
  Json ask(const std::vector<std::string>& arguments) const {
    return heatlineJson(arguments, surroundings());
  }

  /// What `annotate` draws on the file's present text.
  Counts shown(const std::string& file, std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), {"annotate", file});
    const std::vector<std::string> lines = linesIn(contentOf(root / file));
    Counts counts;
    for (const Json annotations = ask(arguments); const Json& line : annotations["lines"])
      if (const std::string& code = lines.at(line["line"].get<size_t>() - 1); line["self"]["samples"] != 0)
        counts[markerOf(code).empty() ? code : markerOf(code)] += line["self"]["samples"].get<int64_t>();
    return counts;
  }

  const Scratch& home;
  const std::filesystem::path root;
};

}  // namespace heatline::test
