#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

#include "resolver/heat/frames.h"
#include "server/sources/kept_text.h"

namespace heatline {

/// The text that a binary was compiled from.
struct CompiledText {
  /// Null if the file cannot be read. For a stale file, the nearest that is known.
  TextPointer text;
  /// Why that text is not known, as a sentence; empty if it is.
  std::string staleReason;
};

/// The versions of source files that have been on disk while the program ran, and when. A binary's time or
/// checksum then tells which one it was compiled from. Any thread may call it.
class SourceHistory {
public:
  /// Notes what the file holds now, and returns it; null if it cannot be read.
  TextPointer observe(const std::string& path);

  /// A version that somebody still holds is never forgotten.
  CompiledText compiledTextOf(const SourceFile& file);
  /// The MD5 of that text, which tells it on another machine too. For a stale file it is zeros, which no text
  /// has. Nothing for a file that is not here.
  std::optional<std::string> checksumOf(const SourceFile& file);

private:
  struct Version {
    FileIdentity identity;
    /// It is known to have been on disk for this time. Between two versions, anything may have been.
    FileTime since, until;
    KeptText kept;
  };
  /// All but the last are packed.
  using Versions = std::deque<Version>;

  static TextPointer observeInto(Versions& versions, const std::string& path);
  static void forgetOld(Versions& versions);
  static TextPointer textFor(Versions& versions, const Build& build);

  std::mutex mutex_;
  std::unordered_map<std::string, Versions> files_;
};

}  // namespace heatline
