#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "resolver/profile/profile.h"
#include "resolver/support/files.h"

namespace heatline {

enum class FileId : uint32_t {};
enum class LineId : uint32_t {};
enum class FunctionId : uint32_t {};

struct CompiledSource;

struct SourceFile {
  /// The real path where it was found, and otherwise the path as recorded.
  std::string path;
  bool found = false;
  /// Whether it is in the workspace.
  bool own = false;
  /// The files on this machine that could be this one, when none could be chosen.
  std::vector<std::string> rivals;
  /// Whether it is here, but is not read because it may be private.
  bool isWithheld = false;
  /// Whether its recorded path is in the workspace, and nothing is there.
  bool isDeleted = false;
  /// There is one stamp for each binary that the file was compiled into.
  std::vector<SourceStamp> stamps;
  /// The text that Line::placed counts in, and what could not be placed. Null if the file cannot be read. The
  /// resolver only passes it on.
  std::shared_ptr<const CompiledSource> compiled;
};

struct Line {
  FileId file;
  /// The line's number when it was compiled, from 1.
  uint32_t number;
  /// The same line in the text of SourceFile::compiled; 0 if it cannot be told. Lines that were compiled from
  /// two versions of a file are one line if they have one place.
  uint32_t placed = 0;

  /// Its place or, without one, its compiled number.
  uint32_t position() const { return placed != 0 ? placed : number; }
};

struct Function {
  /// The name is mangled, or already readable. See demangle.h.
  std::string symbol;
  /// The line where its definition starts.
  LineId definition = noId<LineId>;
  ObjectId object{};
  /// It stands for all nameless code of its object, and `symbol` is like "[libc.so.6]".
  bool isPlaceholder = false;
  /// Whether the compiler wrote it. Its `definition` is then that of its class.
  bool isImplicit = false;
  /// Whether another function has the same `definition`, as the instances of a template do.
  bool sharesDefinition = false;
  /// Its other names, as "malloc" is for glibc's __libc_malloc.
  std::vector<std::string> aliases;
};

struct Frame {
  FunctionId function{};
  LineId line = noId<LineId>;
};

/// Where a profile's locations are in the source.
struct Frames {
  struct Chain {
    uint32_t first = 0;
    uint32_t count = 0;
    /// Why the innermost frame has no line.
    std::optional<Reason> reason;
    /// Why frames may be missing although the innermost one has a line.
    std::optional<Reason> caveat;
    /// The ELF address where there is a binary, and otherwise the location's position.
    std::optional<uint64_t> address;
    /// Whether the recording lacks this frame, and call sites gave it.
    bool isRestored = false;
    /// Whether the code is a part that gcc split off its outermost function.
    bool isSplitPart = false;
  };

  Table<FileId, SourceFile> files;
  Table<LineId, Line> lines;
  Table<FunctionId, Function> functions;
  Table<LocationId, Chain> chains;
  std::vector<Frame> all;

  const SourceFile& fileOf(LineId line) const { return files[lines[line].file]; }

  /// Innermost first, and never empty.
  std::span<const Frame> at(LocationId location) const {
    return std::span(all).subspan(chains[location].first, chains[location].count);
  }

  /// Whether it is a line that the user wrote and could change. `ownFiles` is by a file's index.
  bool isOwn(const Frame& frame, const std::vector<bool>& ownFiles) const {
    const Function& function = functions[frame.function];
    return frame.line != noId<LineId> && ownFiles[indexOf(lines[frame.line].file)] &&
           (!function.isImplicit || frame.line != function.definition);
  }
  /// Returns a key for the function that is the same in every profile of the program, edited or not.
  std::string keyOf(FunctionId function) const;
  /// Returns a key for all functions with the same definition. If there are several, it ends in '*'.
  std::string keyOfInstances(FunctionId function) const {
    return keyOf(function) + (functions[function].sharesDefinition ? "*" : "");
  }
};

}  // namespace heatline
