#pragma once

#include <tsl/robin_map.h>

#include <deque>

#include "resolver/api/environment.h"
#include "resolver/binary/binary.h"

namespace heatline {

/// Finds where the lines of some code are in the source files on this machine. It gathers the evidence from
/// DWARF, and the environment judges it. First add all frames, then settle, and then ask.
class SourcePlacer {
public:
  /// A binary, or a profile with lines of its own.
  struct Origin {
    /// Null for a profile.
    const Binary* binary = nullptr;
    bool isSystem = false;
    std::optional<FileTime> built;
    /// What a profile says of the binary, and of its texts.
    BuildId buildId;
    const SourceStamps* recorded = nullptr;
  };

  struct Place {
    /// An index into the files that settle() gave.
    size_t file;
    /// See Line::placed.
    uint32_t placed;
  };

  /// Returns the number that names it below.
  size_t addOrigin(const Origin& origin);
  /// A frame of the code in `body`. Its file and function must outlive the placer.
  void add(size_t origin, const CompiledFrame& frame, const BodyId& body);

  /// Returns one file for each path. It runs `tasks` and waits for them.
  std::vector<SourceFile> settle(const Environment& environment, Tasks& tasks);

  /// The compilation that a frame's file or its function's file belongs to. Its lines have one place each.
  size_t compilationOf(const CompiledFile* file, const BodyId& body) const;
  /// Returns nothing if that depends on the body.
  std::optional<size_t> onlyCompilationOf(const CompiledFile* file) const { return byFile_.at(file).only; }
  Place placeOf(size_t compilation, uint32_t line) const;

private:
  struct NamedFile {
    const CompiledFile* file;
    size_t origin;
    std::vector<BodyId> bodies;
    /// For a profile's own frames: the first line of each function that has samples.
    std::map<const CompiledFunction*, uint32_t> recordedLines;
    SourceFile located;
    bool needsShapes = false;
    /// By unit. A file that needs no shapes has one compilation for all units.
    std::vector<std::pair<uint32_t, size_t>> compilations;
  };

  NamedFile& note(size_t origin, const CompiledFile* file, const BodyId& body);
  void locate(const Environment& environment, Tasks& tasks);
  std::vector<Compilation> listCompilations();
  void addShapes(std::vector<Compilation>& compilations, Tasks& tasks) const;

  std::vector<Origin> origins_;
  std::deque<NamedFile> files_;
  struct Entry {
    NamedFile* named;
    std::optional<uint32_t> only;
  };
  tsl::robin_map<const void*, Entry, WordHash> byFile_;
  std::vector<SourceVerdicts::Verdict> verdicts_;
};

}  // namespace heatline
