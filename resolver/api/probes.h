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
  /// A NamePattern for the functions to search for. If it is empty, `file` is searched.
  std::string function;
  /// A local file, or a suffix of a recorded path.
  std::filesystem::path file;
  /// Narrows the search to one line or, with `wholeFunction`, to the function around that line. The callback
  /// gets the file and returns a line that is numbered like Line::placed.
  std::function<std::optional<uint32_t>(const SourceFile&)> line;
  bool wholeFunction = false;
  bool withVariables = true;
  /// Whether a line on which a function starts stands for the whole function.
  bool headIsFunction = false;
};

struct ProbeSite {
  ElfAddress address{};
  /// The file offset that a uprobe takes. In a kernel module it counts from the start of the module's code.
  FileOffset offset{};
  SiteKind kind{};
  /// The signature of the function whose machine code contains the site.
  std::string function;
  /// The address in the form that kprobes take: a symbol with a unique name, and an offset from it.
  std::string symbol;
  uint64_t symbolOffset = 0;
  /// In a vmlinux: the distance from _text.
  uint64_t textOffset = 0;
  /// Other lines that start at this address.
  std::vector<std::pair<std::string, uint32_t>> sharedWith;
  std::vector<Variable> variables;
};

struct ProbeLine {
  /// An index into BinaryProbes::files.
  size_t file = 0;
  /// `line` is the line number at compile time. For `placed`, see Line::placed.
  uint32_t line = 0, placed = 0;
  /// The first line of the enclosing function definition, and the signatures of that definition's instances.
  uint32_t definitionLine = 0;
  std::vector<std::string> signatures;
  std::vector<ProbeSite> sites;
};

class Binary;

struct BinaryProbes {
  enum class Kind { Program, Kernel, Module };
  Kind kind = Kind::Program;
  std::string path;
  /// The kernel's name for a module.
  std::string module;
  std::vector<SourceFile> files;
  /// The lines are sorted by file and line number.
  std::vector<ProbeLine> lines;
  std::vector<Problem> problems;
  /// Only the Resolver looks inside. It does not keep the binary open.
  std::weak_ptr<const Binary> binary;
};

}  // namespace heatline
