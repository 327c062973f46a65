#include "server/views/export.h"

#include <algorithm>

#include "resolver/heat/export.h"
#include "server/sources/compiled_source.h"

namespace heatline {
namespace {

/// Returns the checksum that all builds of an unplaced file agree on. Without one, it returns zeros, which
/// match no text, for a stale file and nothing for any other.
std::optional<std::string> recordedChecksumOf(const SourceFile& file, bool isStale) {
  const std::string& recorded = file.stamps.front().md5;
  if (!recorded.empty() &&
      std::ranges::count(file.stamps, recorded, &SourceStamp::md5) == std::ssize(file.stamps))
    return recorded;
  return isStale ? std::optional(std::string(16, '\0')) : std::nullopt;
}

}  // namespace

Profile exportOf(const Snapshot& snapshot) {
  const Frames& frames = snapshot.frames();
  std::vector<bool> isPlaced(frames.files.size());
  for (const Line& line : frames.lines)
    if (line.placed != 0) isPlaced[indexOf(line.file)] = true;

  Profile profile = selfContained(snapshot.symbolized(), snapshot.heat, snapshot.filter, isPlaced);
  for (const FileId id : frames.files.ids()) {
    const SourceFile& file = frames.files[id];
    const auto md5 = isPlaced[indexOf(id)] && !file.compiled->isPrivate
                         ? file.compiled->text->md5()
                         : recordedChecksumOf(file, file.compiled && !isPlaced[indexOf(id)]);
    if (md5) profile.sources[file.path] = {{.md5 = *md5}};
  }
  return profile;
}

}  // namespace heatline
