#pragma once

#include "resolver/api/environment.h"
#include "server/sources/compiled_source.h"

namespace heatline {

/// Whether the text has this checksum. GNU as writes the bytes of an MD5 in reverse, which counts too.
bool hasChecksum(std::string_view textMd5, std::string_view checksum);

struct FileVerdict {
  /// Null if the file cannot be read.
  std::shared_ptr<CompiledSource> compiled;
  /// For each compilation; see SourceVerdicts::Verdict.
  std::vector<std::function<uint32_t(uint32_t)>> places;
};

/// Decides which text each compilation of one file was compiled from: by its checksum, else by the shapes of
/// its functions, and by times only among texts that fit equally. Where no whole text fits, it finds each
/// function that is unchanged.
FileVerdict judgeFile(const std::string& path, std::span<const Compilation* const> compilations,
                      SourceHistory& history);

}  // namespace heatline
