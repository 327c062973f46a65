#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "resolver/core/site_kind.h"
#include "resolver/core/variable.h"
#include "resolver/heat/frames.h"

namespace heatline {

struct ProbeQuery {
  /// A NamePattern; or else
  std::string function;
  /// a file here, or the end of a recorded path.
  std::filesystem::path file;
  /// Narrows a file to one line or, with `wholeFunction`, to the function around that line. It is given the
  /// file, and answers as Line::placed counts.
  std::function<std::optional<uint32_t>(const SourceFile&)> line;
  bool wholeFunction = false;
  bool withVariables = true;
};

struct ProbeSite {
  ElfAddress address{};
  /// What a uprobe takes. In a module it counts from the start of its code.
  FileOffset offset{};
  SiteKind kind{};
  /// The signature of the function whose code this is.
  std::string function;
  /// The address as the kernel's probes want it: a symbol that has no namesake, and the distance from it.
  std::string symbol;
  uint64_t symbolOffset = 0;
  /// Other lines that start at this address.
  std::vector<std::pair<std::string, uint32_t>> sharedWith;
  std::vector<Variable> variables;
};

struct ProbeLine {
  /// An index into BinaryProbes::files.
  size_t file = 0;
  /// As compiled. For `placed`, see Line::placed.
  uint32_t line = 0, placed = 0;
  /// The line where the definition that holds it starts, and the signatures of that definition's instances.
  uint32_t definitionLine = 0;
  std::vector<std::string> signatures;
  std::vector<ProbeSite> sites;
};

struct BinaryProbes {
  enum class Kind { Program, Kernel, Module };
  Kind kind = Kind::Program;
  std::string path;
  /// The kernel's name for a module.
  std::string module;
  std::vector<SourceFile> files;
  /// By file and line.
  std::vector<ProbeLine> lines;
  std::vector<Problem> problems;
};

}  // namespace heatline
