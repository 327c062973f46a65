#include "resolver/search/workspace_binaries.h"

#include <unistd.h>

#include "resolver/elf/image.h"
#include "resolver/support/error.h"
#include "resolver/support/files.h"

namespace heatline {
namespace {

bool startsLikeElf(const std::filesystem::path& path) try {
  char magic[4];
  return read(openRegularFile(path).get(), magic, 4) == 4 && std::string_view(magic, 4) == "\177ELF";
} catch (const Error&) {
  return false;
}

bool mayBeBinary(const std::filesystem::path& path) {
  const std::string ending = path.extension();
  if (ending == ".so" || ending == ".debug" || ending == ".ko" ||
      path.filename().native().find(".so.") != ending.npos)
    return true;
  return access(path.c_str(), X_OK) == 0;
}

BuildId buildIdOfFile(const std::filesystem::path& path) try {
  return ElfImage::open(path)->buildId();
} catch (const Error&) {
  return {};
}

}  // namespace

WorkspaceBinaries::WorkspaceBinaries(std::vector<std::filesystem::path> roots, std::stop_token stop)
    : roots_(std::move(roots)), stop_(std::move(stop)) {}

const std::vector<std::filesystem::path>& WorkspaceBinaries::all() const {
  return paths_.get([&] {
    std::vector<std::filesystem::path> files = filesUnder(roots_, stop_);
    std::erase_if(files, [](const auto& path) { return !mayBeBinary(path) || !startsLikeElf(path); });
    return files;
  });
}

std::vector<std::filesystem::path> WorkspaceBinaries::ofBuild(const BuildId& id) const {
  const std::vector<std::filesystem::path>& paths = all();
  const std::vector<BuildId>& buildIds = buildIds_.get([&] {
    std::vector<BuildId> ids;
    ids.reserve(paths.size());
    for (const std::filesystem::path& path : paths) ids.push_back(buildIdOfFile(path));
    return ids;
  });
  std::vector<std::filesystem::path> matching;
  for (size_t index = 0; index < paths.size(); ++index)
    if (buildIds[index].matches(id)) matching.push_back(paths[index]);
  return matching;
}

}  // namespace heatline
