#include "resolver/sources.h"

namespace heatline {

std::vector<SourceFile> placeSourcesOf(std::span<const dwarf::SourceFile* const> files, const Binary* binary,
                                       bool isSystem, std::optional<FileTime> built,
                                       const Environment& environment) {
  if (files.empty()) return {};
  SourceQuery query{.isSystem = isSystem};
  for (const dwarf::SourceFile* file : files) query.paths.push_back(file->path);
  if (binary != nullptr && binary->dwarf() != nullptr) query.witnesses = binary->dwarf()->someSources(0);
  std::vector<SourceFile> placed = environment.placeSources(query);
  for (size_t index = 0; index < files.size(); ++index) placed[index].builds = {{built, files[index]->md5}};
  return placed;
}

}  // namespace heatline
