#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "resolver/core/function_shape.h"
#include "resolver/core/job.h"
#include "resolver/core/site_kind.h"
#include "resolver/core/tasks.h"
#include "resolver/core/variable.h"
#include "resolver/elf/search_paths.h"
#include "resolver/heat/recording.h"
#include "resolver/profile/read.h"

/// The door to the resolver: load a profile, look up an address, list probes.
namespace heatline {

/// Source files of one binary, as its compiler named them.
struct SourceQuery {
  std::vector<std::string> paths;
  /// Others of its files, which help to tell whether a tree here is the one that it was built from.
  std::vector<std::string> witnesses;
  /// Whether the binary is a distribution's.
  bool isSystem = false;
  /// Whether the paths are a profile's own words, with no binary behind them.
  bool isRecorded = false;
};

/// One source file as one unit was compiled from it, or as a profile's own lines count in it. Two units may
/// have been compiled from two versions of a header.
struct Compilation {
  std::string recordedPath;
  /// Where its path leads, with the builds that tell its text. Only merged profiles give more than one.
  SourceFile file;
  bool isRecorded = false;
  /// Those with samples or probes, by line. Empty where a checksum makes them needless.
  std::vector<FunctionShape> functions;
};

/// Where the lines of some compilations are on this machine.
struct SourceVerdicts {
  struct Verdict {
    /// An index into `files`.
    size_t file = 0;
    /// Gives Line::placed for a compiled line. Empty if no line can be placed.
    std::function<uint32_t(uint32_t)> place;
  };

  /// One for each path.
  std::vector<SourceFile> files;
  /// One for each compilation.
  std::vector<Verdict> verdicts;
};

/// What the resolver asks of the one who knows the source files, in this order.
struct SourceCallbacks {
  /// Finds the files on this machine: one for each path, without its builds.
  std::function<std::vector<SourceFile>(const SourceQuery&)> locate;
  /// Whether a text with this MD5 is known for the file. Any thread may call it.
  std::function<bool(const SourceFile&, const std::string& md5)> knowsText;
  /// Decides which text each was compiled from. It may run `tasks` and wait for them.
  std::function<SourceVerdicts(std::vector<Compilation>, Tasks& tasks)> judge;
};

struct Environment {
  SearchPaths search;
  SourceCallbacks sources;
  Job job;
  /// Told of each file that is tried for a binary that the user named. May be empty.
  std::function<void(const std::string&)> onFileTried;
};

/// One meaning of an address that someone pasted.
struct AddressMeaning {
  struct Frame {
    /// Mangled, or readable already; empty if unknown.
    std::string symbol;
    std::optional<SourceFile> file;
    uint32_t line = 0;
    uint32_t column = 0;
    /// See Line::placed.
    uint32_t placed = 0;
  };

  std::string object;
  /// In the ELF image where there is one.
  uint64_t address = 0;
  /// The processes in which the pasted address means this.
  std::vector<int32_t> pids;
  /// Innermost first.
  std::vector<Frame> frames;
  /// Why the innermost frame has no line.
  std::optional<Problem> problem;
  /// The recording's locations at this instruction.
  std::vector<LocationId> locations;
  /// The arithmetic, a step to a line.
  std::vector<std::string> steps;
};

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

/// Keeps binaries open between jobs. One thread at a time may call it; it starts others for each job.
/// Everything throws Error when there is no result, and Cancelled.
class Resolver {
public:
  /// 0 threads means one for each core, up to 8.
  explicit Resolver(unsigned threads = 0);
  ~Resolver();

  /// Several profiles are loaded as one. For `keepTimes`, see ReadOptions.
  std::shared_ptr<const Recording> load(const std::vector<std::filesystem::path>& paths, bool keepTimes,
                                        const Environment& environment);

  /// The same recording, with its sources found and judged anew. It reads no profile and keeps the binaries.
  std::shared_ptr<const Recording> placeAgain(const Recording& recording, const Environment& environment);

  /// Gives the meanings of a pasted text: at least one, or an Error.
  using AddressLookup = std::function<std::vector<AddressMeaning>(std::string_view)>;
  /// Plain numbers are ELF addresses of `binaries` if there are any, and otherwise first of all runtime
  /// addresses of `recording`, which may be null. Both it and `environment` must outlive the result.
  AddressLookup addresses(const std::vector<std::filesystem::path>& binaries, const Recording* recording,
                          const Environment& environment);

  /// Looks in the environment's binaries, else in the objects of `recording`, else in the workspace's
  /// binaries. Where it finds nothing, the Error names what is nearest.
  std::vector<BinaryProbes> probes(const ProbeQuery& query, const Recording* recording,
                                   const Environment& environment);

private:
  std::unique_ptr<class Library> library_;
};

}  // namespace heatline
