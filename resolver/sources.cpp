#include "resolver/sources.h"

#include <set>
#include <unordered_map>

namespace heatline {

std::vector<SourceFile> placeSourcesOf(std::span<const dwarf::SourceFile* const> files,
                                       std::span<const dwarf::SourceFunction* const> functions,
                                       const Binary* binary, bool isSystem, std::optional<FileTime> built,
                                       const Environment& environment) {
  if (files.empty()) return {};
  SourceQuery query{.isSystem = isSystem};
  for (const dwarf::SourceFile* file : files) query.paths.push_back(file->path);
  if (binary != nullptr && binary->dwarf() != nullptr) query.witnesses = binary->dwarf()->someSources(0);
  std::vector<SourceFile> placed = environment.placeSources(query);
  std::unordered_map<const dwarf::SourceFile*, Build*> unproven;
  for (size_t index = 0; index < files.size(); ++index) {
    Build& build = placed[index].builds.emplace_back(Build{built, files[index]->md5});
    if (placed[index].found && build.md5.empty()) unproven[files[index]] = &build;
  }
  std::set<std::pair<const dwarf::SourceFile*, uint32_t>> marked;
  for (const dwarf::SourceFunction* function : functions)
    if (const auto build = unproven.find(function->file);
        build != unproven.end() && !function->isImplicit &&
        marked.emplace(function->file, function->line).second)
      build->second->landmarks.emplace_back(function->line,
                                            function->name.substr(0, function->name.find('<')));
  return placed;
}

}  // namespace heatline
